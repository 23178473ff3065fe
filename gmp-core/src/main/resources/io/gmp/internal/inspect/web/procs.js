// The Ps and their queues.

const RING_SLOTS = 256;
const QUEUE_CELLS = 32;
const LONG_WAIT_NANOS = 1e9;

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
  return queueCard(`P${proc.id}`, badge, proc.runnable, [plural(proc.timers, "timer"), `${count(proc.steals)} ${proc.steals === 1 ? "steal" : "steals"}`]);
}

onStats(now => {
  const shared = now.lanes.length > 0 ? "The lanes' queues" : "Global queue";
  byId("procs").replaceChildren(...now.procs.map(procCard), queueCard(shared, "", now.globalQueue, []));
  byId("procs-note").textContent = [
    `${now.procs.filter(proc => !proc.idle).length} of ${now.procs.length} busy`,
    plural(now.idleThreads, "spare thread"),
    `${plural(now.preemptions, "preemption")} in all`,
  ].join(" · ");
  byId("starved").hidden = now.queuedNanos < LONG_WAIT_NANOS;
  byId("starved-text").textContent =
      `${plural(now.runnable, "goroutine")} queued, the oldest for at least ${roughly(now.queuedNanos / 1e6)}.`;
  byId("sampling").checked = now.sampling;
});

byId("show-running").onclick = () => searchFor("running");
byId("sampling").onchange = event =>
    // After a failure the link's notice says why, and the next reading resets the box.
    ask("gmp/sampling", {on: Number(event.target.checked)}, {method: "POST"}).catch(() => {});
