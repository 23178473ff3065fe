// The lanes' figures, beside the chart of their shares. The panel is hidden while there is no lane.

const LANE_ROWS = 20;

const shares = new ShareChart(byId("shares"));

/** The table's figures: a heading, a function of a lane, and a format. The user can sort by each. */
const LANE_COLUMNS = [
  ["Share", lane => shares.meanOf(lane.key), part => `${(100 * part).toFixed(1)}%`],
  ["Running time", lane => lane.runningNanos, nanos => nanos < 6e11 ? duration(nanos) : roughly(nanos / 1e6)],
  ["Goroutines", lane => lane.goroutines, count],
  ["Runnable", lane => lane.runnable, count],
  ["Waiting", lane => lane.waiting, count],
  ["Rejected", lane => lane.rejected, count],
];

const settingsOf = ({weight, background, cap}) =>
    [background ? "background" : `weight ${whole(weight)}`, ...cap ? [`at most ${plural(cap, "P")}`] : []].join(", ");

/** A row lasts from one reading to the next, so that its button can be clicked and keeps the focus. */
class LaneRow {
  #name;
  #heldUp = element("span", "badge red", "held up");
  #cells = LANE_COLUMNS.map(([title]) => {
    const cell = element("td", "");
    cell.dataset.title = title;
    return cell;
  });

  constructor(lane) {
    this.#heldUp.title = "As many of its goroutines compute as its cap allows, and none of them yields";
    const name = button("link", () => searchForPair("lane", lane.name), element("bdi", "", visible(lane.name)));
    name.title = visible(lane.name);
    this.#name = element("th", "", element("span", "lane", name, element("span", "note", settingsOf(lane)), this.#heldUp));
    this.#name.scope = "row";
    this.element = element("tr", "", this.#name, ...this.#cells);
  }

  update(lane) {
    this.#name.className = shares.tintOf(lane.key);
    this.#heldUp.hidden = !lane.heldUp;
    LANE_COLUMNS.forEach(([, read, format], i) => this.#cells[i].textContent = format(read(lane)));
  }
}

let lanes = [];
let laneRows = new Map();

/** Lanes that are held up come first, so that a thousand others cannot hide one. */
function chosenLanes() {
  const wanted = byId("lane-filter").value.trim().toLowerCase();
  const [, read] = LANE_COLUMNS[byId("lane-order").selectedIndex];
  return lanes.filter(lane => lane.name.toLowerCase().includes(wanted))
      .sort((a, b) => b.heldUp - a.heldUp || read(b) - read(a));
}

function showLanes() {
  const chosen = chosenLanes();
  const shown = chosen.slice(0, LANE_ROWS);
  laneRows = new Map(shown.map(lane => [lane.key, laneRows.get(lane.key) ?? new LaneRow(lane)]));
  shown.forEach(lane => laneRows.get(lane.key).update(lane));
  const body = byId("lanes");
  const rows = [...laneRows.values()].map(row => row.element);
  if (rows.length !== body.rows.length || rows.some((row, i) => row !== body.rows[i])) {
    const focused = document.activeElement;
    body.replaceChildren(...rows);
    if (body.contains(focused)) focused.focus({preventScroll: true});
  }
  const matching = chosen.length < lanes.length ? `${whole(chosen.length)} of ` : "";
  byId("lanes-note").textContent =
      `${matching}${plural(lanes.length, "lane")}${shown.length < chosen.length ? `, the first ${shown.length} shown` : ""}`;
}

onStats((now, before) => {
  lanes = now.lanes;
  byId("lanes-panel").hidden = lanes.length === 0;
  if (before?.lanes.length > 0) shares.add(now, before); else shares.clear();
  showLanes();
  shares.draw();
});

byId("lane-titles").append(...LANE_COLUMNS.map(([title]) => element("th", "", title)));
byId("lane-order").append(...LANE_COLUMNS.map(([title]) => new Option(`By ${title.toLowerCase()}`)));
byId("lane-filter").oninput = byId("lane-order").onchange = showLanes;
