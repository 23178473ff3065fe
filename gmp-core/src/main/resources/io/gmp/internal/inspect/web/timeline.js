// A short trace, drawn with a track for each P. Times are in microseconds, as in the trace.

const TRACE_MEGABYTES = 16;
const MAX_TRACKS = 300;
const GUTTER = 112;
const AXIS = 20;
const TRACK = 34;
const RUN_HEIGHT = 20;
const MIN_SPAN = 1;
const UNNAMED_COLOURS = 13;
const GOLDEN_ANGLE = 137.5;

/** In the order of drawing, so that a crowd of common marks hides no rare one. */
const MARKS = {"unblock": "faint", "create": "green", "netpoll": "blue", "steal": "violet", "preempt": "amber", "hand-off": "red", "dropped": "red"};

/** Returns the index of the first event that ends at or after a time. */
function firstFrom(events, time) {
  let low = 0;
  for (let high = events.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (events[middle].ts + (events[middle].dur ?? 0) < time) low = middle + 1; else high = middle;
  }
  return low;
}

const hues = new Map();

/** Goroutines whose names differ only in their numbers have one colour, far from the last one given. */
function colourOf(run) {
  const kind = run.title.replace(/\d/g, "") || run.id % UNNAMED_COLOURS;
  if (!hues.has(kind)) hues.set(kind, (190 + GOLDEN_ANGLE * hues.size) % 360);
  return `oklch(0.76 0.12 ${hues.get(kind)})`;
}

function tracksOf(events) {
  const tracks = new Map();
  for (const event of events) {
    if (event.name === "thread_name") {
      tracks.set(event.tid, {tid: event.tid, name: event.args.name, runs: [], marks: []});
    } else if (event.ph === "X") {
      const [, id, title] = event.name.match(/^G(\d+) ?(.*)$/s);
      tracks.get(event.tid).runs.push(Object.assign(event, {id: Number(id), title}));
    } else if (event.ph === "i") {
      tracks.get(event.tid).marks.push(event);
    }
  }
  for (const track of tracks.values()) {
    [track.runs, track.marks].forEach(list => list.sort((a, b) => a.ts - b.ts));
    track.layers = Object.keys(MARKS).map(name => track.marks.filter(mark => mark.name === name));
  }
  return [...tracks.values()].sort((a, b) => a.tid - b.tid);
}

function explain(event) {
  if (event.ph === "i") {
    return [event.name, ...Object.entries(event.args).map(([key, value]) => `${key} ${quote(value)}`)].join(" · ");
  }
  const {then, reason, lane, labels = {}} = event.args;
  const pairs = [...lane ? [["lane", lane]] : [], ...Object.entries(labels)].map(([key, value]) => ` · ${visible(`${key}=${value}`)}`).join("");
  const name = event.title && ` ${quote(event.title)}`;
  return `G${event.id}${name} ran for ${duration(1000 * event.dur)} · ${then}${reason ? `: ${reason}` : ""}${pairs}`;
}

class Timeline {
  #canvas = byId("timeline");
  #tracks = [];
  #end = MIN_SPAN;
  #from = 0;
  #span = MIN_SPAN;
  #followed = null;
  #dragged = false;

  constructor() {
    const canvas = this.#canvas;
    canvas.onwheel = event => {
      event.preventDefault();
      this.zoom(Math.exp(Math.sign(event.deltaY) / 4), this.#timeAt(event.offsetX));
    };
    canvas.onpointerdown = event => {
      this.#dragged = false;
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = event => event.buttons ? this.#drag(event.movementX) : this.#point(event);
    canvas.onclick = event => this.#dragged || this.#follow(this.#eventAt(event));
    new ResizeObserver(() => this.#draw()).observe(canvas);
  }

  load(tracks) {
    this.#tracks = tracks;
    const lastOfEach = tracks.flatMap(track => [...track.runs.slice(-1), ...track.marks.slice(-1)]);
    this.#end = Math.max(MIN_SPAN, ...lastOfEach.map(event => event.ts + (event.dur ?? 0)));
    this.#canvas.style.height = `${AXIS + TRACK * tracks.length}px`;
    this.#followed = null;
    this.zoom(Infinity);
  }

  /** Widens the view by a factor, keeping one time where it is. */
  zoom(factor, pivot = this.#from + this.#span / 2) {
    const span = Math.min(this.#end, Math.max(MIN_SPAN, this.#span * factor));
    this.#view(pivot - (pivot - this.#from) * span / this.#span, span);
  }

  #view(from, span) {
    this.#span = span;
    this.#from = Math.max(0, Math.min(from, this.#end - span));
    this.#draw();
  }

  get #pixel() {
    return this.#span / (this.#canvas.clientWidth - GUTTER);
  }

  #timeAt(x) {
    return this.#from + (x - GUTTER) * this.#pixel;
  }

  #drag(pixels) {
    this.#dragged ||= pixels !== 0;
    this.#view(this.#from - pixels * this.#pixel, this.#span);
  }

  #eventAt({offsetX, offsetY}) {
    const track = this.#tracks[Math.floor((offsetY - AXIS) / TRACK)];
    if (!track || offsetX < GUTTER) return null;
    const events = (offsetY - AXIS) % TRACK <= RUN_HEIGHT ? track.runs : track.marks;
    const within = pixels => {
      const event = events[firstFrom(events, this.#timeAt(offsetX - pixels))];
      return event?.ts <= this.#timeAt(offsetX + pixels) ? event : null;
    };
    return within(0) ?? within(3);
  }

  #point(pointer) {
    const event = this.#eventAt(pointer);
    if (event) byId("pointed").textContent = explain(event);
  }

  #follow(event) {
    this.#followed = event?.id ?? event?.args.g ?? null;
    this.#draw();
  }

  #draw() {
    const {pen, width, height} = blank(this.#canvas);
    if (width <= GUTTER) return;
    pen.font = "11px system-ui, sans-serif";
    pen.textBaseline = "middle";
    this.#tracks.forEach((track, row) => pen.fillText(track.name, 0, AXIS + row * TRACK + RUN_HEIGHT / 2, GUTTER - 6));
    pen.translate(GUTTER, 0);
    pen.rect(0, 0, width, height);
    pen.clip();
    this.#drawAxis(pen, height);
    const tints = Object.fromEntries([...byId("legend").children].map(key =>
        [key.textContent, getComputedStyle(key, "::before").backgroundColor]));
    this.#tracks.forEach((track, row) => {
      const top = AXIS + row * TRACK;
      pen.globalAlpha = 0.08;
      pen.fillStyle = tints.unblock;
      pen.fillRect(0, top, width, RUN_HEIGHT);
      this.#eachVisible(track.runs, (run, x, length) => this.#drawRun(pen, run, x, top, length));
      track.layers.forEach(layer => this.#eachVisible(layer, (mark, x) => {
        pen.globalAlpha = this.#opacity(mark.args.g);
        pen.fillStyle = tints[mark.name];
        pen.fillRect(x, top + RUN_HEIGHT + 2, 1.5, 7);
      }));
    });
  }

  #drawAxis(pen, height) {
    const rough = 110 * this.#pixel;
    const decade = 10 ** Math.floor(Math.log10(rough));
    const step = decade * [1, 2, 5, 10].find(multiple => multiple * decade >= rough);
    for (let i = Math.ceil(this.#from / step); i * step <= this.#from + this.#span; i++) {
      const x = Math.round((i * step - this.#from) / this.#pixel);
      pen.globalAlpha = 1;
      pen.fillText(i === 0 ? "0" : duration(1000 * i * step, 10), x + 4, 7);
      pen.globalAlpha = 0.25;
      pen.fillRect(x, 0, 1, height);
    }
  }

  #drawRun(pen, run, x, top, length) {
    pen.globalAlpha = this.#opacity(run.id);
    pen.fillStyle = run.colour ??= colourOf(run);
    pen.fillRect(x, top, length > 3 ? length - 1 : length, RUN_HEIGHT);
    // A label is never cut, since part of an id reads as another id.
    const label = length > 20 && [run.name, `G${run.id}`].find(text => pen.measureText(text).width < length - 8);
    if (label) {
      pen.fillStyle = "#10151c";
      pen.fillText(label, x + 4, top + RUN_HEIGHT / 2 + 1);
    }
  }

  #opacity(goroutine) {
    return this.#followed === null || this.#followed === goroutine ? 1 : 0.15;
  }

  /** Visits about one event a pixel, so that drawing takes no longer for a long trace. */
  #eachVisible(events, visit) {
    const pixel = this.#pixel;
    const until = this.#from + this.#span;
    for (let i = firstFrom(events, this.#from); events[i]?.ts <= until;) {
      const event = events[i];
      const start = Math.max(event.ts, this.#from);
      const end = Math.max(start + pixel, Math.min(event.ts + (event.dur ?? 0), until));
      visit(event, (start - this.#from) / pixel, (end - start) / pixel);
      i = Math.max(i + 1, firstFrom(events, end));
    }
  }
}

const timeline = new Timeline();

const tracing = new Activity(byId("timeline-panel"));

async function recordTrace(signal) {
  const parameters = {seconds: byId("trace-seconds").value, megabytes: TRACE_MEGABYTES};
  const file = await tracing.record("a trace", "gmp/trace", parameters, signal);
  const {traceEvents, otherData} = JSON.parse(await file.text());
  const tracks = tracksOf(traceEvents);
  offer(byId("trace-file"), file, "trace.json");
  ["trace", "zoom"].forEach(id => byId(id).hidden = false);
  byId("trace-stale").hidden = true;
  timeline.load(tracks.slice(0, MAX_TRACKS));
  return [
    plural(tracks.reduce((sum, track) => sum + track.runs.length + track.marks.length, 0), "event"),
    otherData.dropped > 0 && `${whole(otherData.dropped)} dropped`,
    file.size >= TRACE_MEGABYTES << 20 && `cut short at ${TRACE_MEGABYTES} MB`,
    tracks.length > MAX_TRACKS && `${plural(tracks.length - MAX_TRACKS, "track")} not shown`,
  ].filter(Boolean).join(" · ");
}

byId("legend").append(...Object.entries(MARKS).map(([name, tint]) => element("span", tint, name)));
byId("record").onclick = () => tracing.run("Starting…", recordTrace);
onRestart(() => byId("trace-stale").hidden = byId("trace").hidden);
byId("zoom-in").onclick = () => timeline.zoom(1 / 3);
byId("zoom-out").onclick = () => timeline.zoom(3);
byId("zoom-all").onclick = () => timeline.zoom(Infinity);
