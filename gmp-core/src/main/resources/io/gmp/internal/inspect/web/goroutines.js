// The goroutines and the leaks. The server searches and groups them, so a million are a few rows.

const TYPING_MILLIS = 250;
const ALL_STACKS = 2 ** 31 - 1;
const MENTIONED_WAIT_MILLIS = 5_000;
const LABELS_IN_SUMMARY = 3;

function labelChip({key, value, count}, group, kind) {
  return button(`chip ${kind}`, () => searchForPair(key, value), element("bdi", "", visible(`${key}=${value}`)),
      count < group.count ? element("small", "", ` ×${whole(count)}`) : "");
}

/** Returns a row's commonest lanes and labels, at most `limit` of each, and how many more it has. */
function chipsOf(group, limit = Infinity) {
  const chips = (pairs, unsent, noun, kind) => {
    const shown = pairs.slice(0, limit).map(pair => labelChip(pair, group, kind));
    const rest = pairs.length + unsent - shown.length;
    return rest > 0 ? [...shown, element("small", "note", plural(rest, `more ${noun}`))] : shown;
  };
  return [...chips(group.lanes, group.moreLanes, "lane", "of-lane"), ...chips(group.labels, group.moreLabels, "label", "")];
}

function stackOf(group) {
  const {examples, sample} = group;
  const who = examples.map(one => identify(one) + (group.count === 1 && one.thread ? ` on thread #${one.thread}` : ""));
  return element("div", "stack",
      element("div", "note", [...who, ...group.count > examples.length ? ["…"] : []].join(", ")),
      element("div", "chips", ...chipsOf(group)),
      sample ? element("div", "sampled",
          `Not all of these stacks were read. Of ${whole(sample.read)} picked at random, ${whole(sample.alike)} had this one:`) : "",
      ...frameLines(sample ?? group),
      element("div", "note", group.creator && `created by ${group.creator}`));
}

function ownerLine({lock, owner}) {
  return element("span", "owner", "waits for ", element("code", "", withoutPackage(lock)), ", held by ", mention(owner),
      owner.ended ? ", which has ended" : "");
}

/** What a row is known by from one reading to the next. */
const rowKey = ({reason, creator, frames, owner}) => JSON.stringify([reason, creator, frames, owner?.thread]);

function groupRow(group, open) {
  const where = ownFrame((group.sample ?? group).frames)?.[0] ?? group.creator;
  const reason = group.sample ? group.reason.replace("frames omitted", "sampled") : group.reason;
  const waited = group.stoppedMillis >= MENTIONED_WAIT_MILLIS ? roughly(group.stoppedMillis) : "";
  const chips = chipsOf(group, LABELS_IN_SUMMARY);
  const row = element("details", "", element("summary", "",
      element("b", "", whole(group.count)),
      element("span", "facts",
          element("span", "where", withoutPackage(where)),
          element("span", "who", ...group.examples.slice(0, 1).map(identify), group.count > 1 ? ", …" : ""),
          element("span", "state", element("span", "waited", waited), element("span", `badge ${group.state}`, reason)),
          ...group.owner || chips.length > 0 ? [element("span", "chips", ...group.owner ? [ownerLine(group)] : [], ...chips)] : [])));
  row.dataset.key = rowKey(group);
  row.addEventListener("toggle", () => row.append(stackOf(group)), {once: true});
  row.open = open;
  return row;
}

/** Rows that were open stay open. */
function showGroups(list, {goroutines, groups, largest}, openFirst) {
  const opened = new Set([...list.querySelectorAll("details[open]")].map(row => row.dataset.key));
  list.replaceChildren(...largest.map((group, i) => groupRow(group, opened.has(rowKey(group)) || (openFirst && i === 0))));
  const shown = largest.length < groups ? `, the largest ${whole(largest.length)} shown` : "";
  return `${whole(goroutines)} in ${plural(groups, "group")}${shown}`;
}

const searching = new Activity(byId("groups-panel"));
const question = () => ({q: byId("search").value.trim(), stacks: byId("read-all").checked ? ALL_STACKS : ""});

/** One search at a time, since each visits every goroutine. What was asked meanwhile follows it. */
async function search() {
  if (searching.busy) return;
  const asked = question();
  await searching.run("Reading…", async () => {
    const found = await (await ask("gmp/goroutines", asked)).json();
    byId("unread").textContent = found.unread === 0 ? "" : `${plural(found.unread, "stack")} not read, nor searched`;
    byId("crowd").hidden = found.unread === 0 && !asked.stacks;
    byId("groups-time").textContent = `as of ${timeOfDay()}`;
    const single = asked.q !== "" && (found.groups === 1 || found.largest[0]?.count === 1);
    const summary = showGroups(byId("groups"), found, single);
    if (found.goroutines > 0) return summary;
    return asked.q ? `No goroutine matches ${quote(asked.q)}` : "No goroutines";
  });
  if (JSON.stringify(asked) !== JSON.stringify(question())) await search();
}

function searchFor(text) {
  byId("search").value = text;
  byId("search").focus();
  search();
}

/** The server ends a key or value that it has cut in "...", and takes such a search as a prefix. */
const searchForPair = (key, value) => searchFor(key.endsWith("...") ? key : `${key}=${value}`);

const checking = new Activity(byId("leaks-panel"));

async function checkLeaks() {
  const leaks = await (await ask("gmp/leaks", {jdk: Number(byId("jdk-waits").checked)}, {method: "POST"})).json();
  const summary = showGroups(byId("leaks"), leaks, true);
  byId("leaks-time").textContent = `as of ${timeOfDay()}`;
  return leaks.goroutines === 0 ? "None proven" : summary;
}

let typing;
byId("search").oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(search, TYPING_MILLIS);
};
byId("refresh").onclick = search;
byId("read-all").onchange = search;
byId("check").onclick = () => checking.run("Collecting…", checkLeaks);

onRestart(() => {
  ["groups", "groups-time", "leaks", "leaks-time"].forEach(id => byId(id).replaceChildren());
  checking.say("Not checked since the restart");
  search();
});
search();
