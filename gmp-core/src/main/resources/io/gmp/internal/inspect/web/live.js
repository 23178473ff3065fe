// The charts and the Ps, which follow /debug/gmp/stats.

const POLL_MILLIS = 500;
const POINTS = 60;
const RING_SLOTS = 256;
const QUEUE_CELLS = 32;

const perSecond = counter => (now, before) =>
    before ? 1000 * (now[counter] - before[counter]) / Math.max(1, now.millis - before.millis) : null;

/** The 99th percentile of the samples taken between two readings. */
function slowWait(now, before) {
  if (!now.sampling || !before) return null;
  const earlier = new Map(before.runnableNanos);
  const fresh = now.runnableNanos.map(([bound, samples]) => [bound, samples - (earlier.get(bound) ?? 0)]);
  let rest = 0.99 * fresh.reduce((sum, [, samples]) => sum + samples, 0);
  return rest === 0 ? 0 : fresh.find(([, samples]) => (rest -= samples) <= 0)[0];
}

class Chart {
  #points = [];
  #latest = element("b", "", "–");
  #peak = element("small", "");
  #canvas = element("canvas", "");
  #read;
  #format;

  constructor(title, tint, read, format = count) {
    this.#read = read;
    this.#format = format;
    byId("charts").append(element("div", `chart ${tint}`,
        element("div", "", title), element("div", "", this.#latest, this.#peak), this.#canvas));
  }

  add(now, before) {
    const value = this.#read(now, before);
    this.#points = value === null ? [] : [...this.#points.slice(1 - POINTS), value];
    const peak = Math.max(0, ...this.#points);
    this.#latest.textContent = value === null ? "–" : this.#format(value);
    this.#peak.textContent = value === null ? "" : `peak ${this.#format(peak)}`;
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
  new Chart("Wait for a P, p99", "amber", slowWait, nanos => duration(nanos, 2)),
  new Chart("Spawns a second", "green", perSecond("spawns")),
  new Chart("Steals a second", "violet", perSecond("steals")),
  new Chart("Hand-offs a second", "red", perSecond("handOffs")),
  new Chart("Threads", "blue", now => now.threads),
];

/** The bar is logarithmic, so that one goroutine shows, and is full when a P's ring is. */
function queueCard(title, badge, runnable, more) {
  const queue = element("div", "queue");
  const cells = Math.ceil(QUEUE_CELLS * Math.log1p(runnable) / Math.log1p(RING_SLOTS));
  queue.style.setProperty("--filled", `${100 * cells / QUEUE_CELLS}%`);
  return element("div", "proc",
      element("div", "", element("b", "", title), badge),
      queue,
      element("div", "note", [`${whole(runnable)} queued`, ...more].join(" · ")));
}

function procCard(proc) {
  const badge = proc.idle ? element("span", "badge", "idle")
      : element("span", "badge running", proc.running ? `running G${proc.running}` : "scheduling");
  return queueCard(`P${proc.id}`, badge, proc.runnable, [plural(proc.timers, "timer"), `${count(proc.steals)} steals`]);
}

function showStats(now, before) {
  byId("name").textContent = now.name;
  document.title = `gmp: ${now.name}`;
  charts.forEach(chart => chart.add(now, before));
  byId("procs").replaceChildren(...now.procs.map(procCard), queueCard("Global queue", "", now.globalQueue, []));
  byId("procs-note").textContent = [
    `${now.procs.filter(proc => !proc.idle).length} of ${now.procs.length} busy`,
    plural(now.idleThreads, "spare thread"),
    `${plural(now.preemptions, "preemption")} in all`,
  ].join(" · ");
  byId("sampling").checked = now.sampling;
}

function showLink(text, tint) {
  byId("link").textContent = text;
  byId("link").className = `badge ${tint}`;
}

async function poll(before) {
  let now = null;
  try {
    now = await (await ask("stats")).json();
    showStats(now, before);
    showLink("live", "green");
  } catch {
    showLink("not answering", "red");
  }
  setTimeout(poll, POLL_MILLIS, now);
}

byId("sampling").onchange = event => ask("sampling", {on: Number(event.target.checked)}, "POST");
poll(null);
