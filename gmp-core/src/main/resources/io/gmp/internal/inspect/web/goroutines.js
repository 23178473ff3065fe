// The goroutines and the leaks. The server searches and groups them, so a million are a few rows.

const TYPING_MILLIS = 250;
const ALL_STACKS = 2 ** 31 - 1;

/** The frames of a library say less about a goroutine than the first of the program's own. */
const LIBRARY = /^(java|jdk|sun)\.|^io\.gmp\.([A-Z]|(chan|context|internal|net|sync|time)\.)/;

const identify = ({id, name}) => name ? `G${id} ${quote(name)}` : `G${id}`;
const withoutPackage = name => name.replace(/^([a-z]\w*\.)+(?=[A-Z])/, "");

function stackOf(group) {
  const more = group.count > group.examples.length ? ["…"] : [];
  const cut = group.depth - group.frames.length;
  return element("div", "stack",
      element("div", "note", [...group.examples.map(identify), ...more].join(", ")),
      ...group.frames.map(([method, line]) => element("div", "", method, element("span", "", line))),
      element("div", "note", cut > 0 ? plural(cut, "more frame") : ""),
      element("div", "note", group.creator && `created by ${group.creator}`));
}

function groupRow(group) {
  const where = group.frames.find(([method]) => !LIBRARY.test(method))?.[0] ?? group.creator;
  const row = element("details", "", element("summary", "",
      element("b", "", whole(group.count)),
      element("span", "where", withoutPackage(where)),
      element("span", "who", ...group.examples.slice(0, 1).map(identify), group.count > 1 ? ", …" : ""),
      element("span", `badge ${group.state}`, group.status)));
  row.addEventListener("toggle", () => row.append(stackOf(group)), {once: true});
  return row;
}

function showGroups(list, {goroutines, groups, largest}) {
  list.replaceChildren(...largest.map(groupRow));
  const shown = largest.length < groups ? `, the largest ${whole(largest.length)} shown` : "";
  return `${whole(goroutines)} in ${plural(groups, "group")}${shown}`;
}

const question = () => ({q: byId("search").value, stacks: byId("read-all").checked ? ALL_STACKS : ""});

/** One search at a time, since each visits every goroutine. What was asked meanwhile follows it. */
async function search() {
  if (byId("refresh").disabled) return;
  const asked = question();
  await perform(byId("refresh"), byId("groups-note"), "Reading…", async () => {
    const found = await (await ask("goroutines", asked)).json();
    byId("unread").textContent = found.unread === 0 ? "" : `${plural(found.unread, "stack")} not read, nor searched`;
    byId("crowd").hidden = found.unread === 0 && !asked.stacks;
    return showGroups(byId("groups"), found);
  });
  if (JSON.stringify(asked) !== JSON.stringify(question())) await search();
}

async function checkLeaks() {
  const leaks = await (await ask("leaks", {}, "POST")).json();
  const summary = showGroups(byId("leaks"), leaks);
  byId("leaks").firstChild?.setAttribute("open", "");
  return leaks.goroutines === 0 ? "None proven" : summary;
}

let typing;
byId("search").oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(search, TYPING_MILLIS);
};
byId("refresh").onclick = search;
byId("read-all").onchange = search;
byId("check").onclick = () => perform(byId("check"), byId("leaks-note"), "Collecting…", checkLeaks);
search();
