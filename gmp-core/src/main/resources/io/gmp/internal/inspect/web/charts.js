// The charts. Each is a line in the list at the end: a title, a tint, and a function of two readings.

const POINTS = 60;

const perSecond = counter => (now, before) =>
    before ? 1000 * (now[counter] - before[counter]) / Math.max(1, now.millis - before.millis) : null;

/** The 99th percentile of the sampled waits that ended between two readings. */
function endedWait(now, before) {
  const earlier = new Map(before.runnableNanos);
  const fresh = now.runnableNanos.map(([bound, samples]) => [bound, samples - (earlier.get(bound) ?? 0)]);
  let rest = 0.99 * fresh.reduce((sum, [, samples]) => sum + samples, 0);
  return rest === 0 ? 0 : fresh.find(([, samples]) => (rest -= samples) <= 0)[0];
}

/** A wait that has not ended counts too, or a stall would look like no wait at all. */
function slowWait(now, before) {
  if (now.sampling && before) return Math.max(endedWait(now, before), now.queuedNanos);
  return now.queuedNanos || null;
}

class Chart {
  #points = [];
  #latest = element("b", "", "–");
  #peak = element("small", "");
  #canvas = element("canvas", "");
  #read;
  #format;
  #absent;

  /** `read` returns null when there is no value, and the chart then says `absent`. */
  constructor(title, tint, read, {format = count, absent = "", hint = ""} = {}) {
    this.#absent = absent;
    this.#read = read;
    this.#format = format;
    const card = element("div", `chart ${tint}`,
        element("div", "", title), element("div", "", this.#latest, this.#peak), this.#canvas);
    card.title = hint;
    byId("charts").append(card);
  }

  clear() {
    this.#points = [];
  }

  add(now, before) {
    const value = this.#read(now, before);
    this.#points = value === null ? [] : [...this.#points.slice(1 - POINTS), value];
    const peak = Math.max(0, ...this.#points);
    this.#latest.textContent = value === null ? "–" : this.#format(value);
    this.#peak.textContent = value === null ? this.#absent : `peak ${this.#format(peak)}`;
    this.#draw(peak || 1);
  }

  #draw(peak) {
    const {pen, width, height} = blank(this.#canvas);
    const x = i => width * (POINTS - this.#points.length + i) / (POINTS - 1);
    this.#points.forEach((value, i) => pen.lineTo(x(i), height - 4 - (height - 8) * value / peak));
    pen.lineWidth = 1.5;
    pen.lineJoin = "round";
    pen.stroke();
    pen.lineTo(width, height);
    pen.lineTo(x(0), height);
    pen.globalAlpha = 0.15;
    pen.fill();
  }
}

const charts = [
  new Chart("Goroutines", "blue", now => now.goroutines),
  new Chart("Runnable", "amber", now => now.runnable),
  new Chart("Wait for a P", "amber", slowWait, {
    format: nanos => nanos === 0 ? "none" : duration(nanos, 2),
    absent: "not sampled",
    hint: "The 99th percentile of the sampled waits, or the age of the oldest queued goroutine if that is more",
  }),
  new Chart("Spawns a second", "green", perSecond("spawns")),
  new Chart("Steals a second", "violet", perSecond("steals")),
  new Chart("Hand-offs a second", "red", perSecond("handOffs")),
  new Chart("Threads", "blue", now => now.threads),
];

onStats((now, before) => charts.forEach(chart => chart.add(now, before)));
onRestart(() => charts.forEach(chart => chart.clear()));
