// Deadlocks among JDK locks and monitors, which the page looks for by itself and leads with.

const CYCLE_MILLIS = 2_000;

/** A look visits every goroutine, so the page rests this many times as long as one took. */
const CYCLE_REST = 20;
const MAX_CYCLE_MILLIS = 60_000;

function memberRow(member, holder) {
  const [method, line] = ownFrame(member.frames ?? []) ?? [];
  const row = element("details", "", element("summary", "",
      element("span", "sentence", mention(member), " waits for ", element("code", "", withoutPackage(member.lock)),
          ", held by ", holder ? mention(holder) : "the next"),
      element("span", "where", method ? `${withoutPackage(method)} ${line}` : "")));
  row.append(element("div", "stack", ...member.frames ? frameLines(member) : ["Not a goroutine of this scheduler."]));
  return row;
}

function cycleCard({size, members}) {
  return element("div", "cycle",
      ...members.map((member, i) => memberRow(member, members[(i + 1) % size])),
      size > members.length ? element("div", "note", `and ${whole(size - members.length)} more`) : "");
}

let shownCycles = "";

function showCycles(found) {
  const json = JSON.stringify(found);
  if (json === shownCycles) return; // Rows that the user has opened stay open.
  shownCycles = json;
  const {cycles, first} = found;
  byId("cycles-panel").hidden = cycles === 0;
  byId("cycles-note").textContent =
      `${plural(cycles, "cycle")} of locks${first.length < cycles ? `, the first ${first.length} shown` : ""}. `
      + "Each thread waits for a lock that the next one holds.";
  byId("cycles").replaceChildren(...first.map(cycleCard));
}

let nextCycleLook = 0;

onStats(async () => {
  const began = performance.now();
  if (began < nextCycleLook || document.hidden) return;
  nextCycleLook = Infinity;
  // After a failure the link's notice says why, and the next look tries again.
  const found = await ask("gmp/cycles").then(response => response.json()).catch(() => null);
  const rest = Math.min(MAX_CYCLE_MILLIS, CYCLE_REST * (performance.now() - began));
  nextCycleLook = performance.now() + Math.max(CYCLE_MILLIS, rest);
  if (found) showCycles(found);
});

onRestart(() => {
  showCycles({cycles: 0, first: []});
  nextCycleLook = 0;
});
