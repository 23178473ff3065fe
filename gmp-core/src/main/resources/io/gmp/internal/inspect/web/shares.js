// Each lane's share of the Ps over time, as a stacked chart. The busiest lanes get a colour, and the rest share one.

const LANE_TINTS = ["blue", "green", "amber", "violet", "red", "teal", "pink"];
const OTHER_LANES = "faint";
const SCALE_PIXELS = 38;

class ShareChart {
  #canvas;

  /** For each reading, the shares of the lanes that ran, by key. */
  #points = [];
  #means = new Map();
  #tints = new Map();

  constructor(canvas) {
    this.#canvas = canvas;
  }

  clear() {
    this.#points = [];
    this.#means.clear();
    this.#tints.clear();
  }

  /** A lane that is new has run only since the reading before. */
  add(now, before) {
    const earlier = new Map(before.lanes.map(lane => [lane.key, lane.runningNanos]));
    const capacity = 1e6 * Math.max(1, now.millis - before.millis) * now.procs.length;
    const shares = now.lanes.map(lane => [lane.key, (lane.runningNanos - (earlier.get(lane.key) ?? 0)) / capacity]);
    this.#points = [...this.#points.slice(1 - POINTS), new Map(shares.filter(([, part]) => part > 0))];
    this.#means.clear();
    for (const point of this.#points) {
      point.forEach((part, key) => this.#means.set(key, this.meanOf(key) + part / this.#points.length));
    }
    this.#assignTints();
  }

  /** Returns a lane's share over the whole chart, where 1 is every P. */
  meanOf(key) {
    return this.#means.get(key) ?? 0;
  }

  tintOf(key) {
    return this.#tints.get(key) ?? OTHER_LANES;
  }

  /** A lane keeps its colour for as long as it is among the busiest. */
  #assignTints() {
    const busiest = [...this.#means].sort((a, b) => b[1] - a[1]).slice(0, LANE_TINTS.length).map(([key]) => key);
    this.#tints = new Map([...this.#tints].filter(([key]) => busiest.includes(key)));
    const free = LANE_TINTS.filter(tint => ![...this.#tints.values()].includes(tint));
    busiest.filter(key => !this.#tints.has(key)).forEach(key => this.#tints.set(key, free.shift()));
  }

  /** Goroutines that overrun run without a P, so the sum can pass 100%. The scale then grows. */
  draw() {
    const {pen, width, height} = blank(this.#canvas);
    const totals = this.#points.map(point => [...point.values()].reduce((sum, part) => sum + part, 0));
    const top = 1.1 * Math.max(1, ...totals);
    const x = i => SCALE_PIXELS + (width - SCALE_PIXELS) * (POINTS - totals.length + i) / (POINTS - 1);
    const y = part => height * (1 - part / top);
    const style = getComputedStyle(this.#canvas);
    const fillUpTo = (levels, tint) => {
      pen.beginPath();
      levels.forEach((level, i) => pen.lineTo(x(i), y(level)));
      pen.lineTo(width, height);
      pen.lineTo(x(0), height);
      this.#canvas.className = tint; // A canvas cannot resolve light-dark() by itself.
      pen.fillStyle = style.color;
      pen.fill();
    };
    // From the top down, each band paints over the lower part of the one before.
    let levels = this.#points.map(point => [...this.#tints.keys()].reduce((sum, key) => sum + (point.get(key) ?? 0), 0));
    fillUpTo(totals, OTHER_LANES);
    for (const [key, tint] of [...this.#tints].reverse()) {
      fillUpTo(levels, tint);
      levels = levels.map((level, i) => level - (this.#points[i].get(key) ?? 0));
    }
    this.#canvas.className = "";
    pen.fillStyle = style.color;
    pen.font = "10px system-ui, sans-serif";
    for (const part of [1, 0.5]) {
      pen.globalAlpha = 0.25;
      pen.fillRect(SCALE_PIXELS, Math.round(y(part)), width, 1);
      pen.globalAlpha = 1;
      pen.fillText(share(part, 1), 5, y(part) + 4);
    }
  }
}
