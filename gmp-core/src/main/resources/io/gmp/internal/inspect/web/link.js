// Polls /debug/gmp/stats for the other scripts, and says when what the page shows is not live.

const POLL_MILLIS = 500;
const SILENT_MILLIS = 2_500;
const GIVE_UP_MILLIS = 20_000;
const RESTART_NOTICE_MILLIS = 30_000;

const statsListeners = [];
const restartListeners = [];

/** The listener gets each reading, and the one before it or null. */
const onStats = listener => statsListeners.push(listener);

/** The listener must clear or mark what it shows, which is of a program that has gone. */
const onRestart = listener => restartListeners.push(listener);

let latest = null;
let answeredAt = null;
let restartedAt = null;

function showLink(state, tint, headline = "", detail = "") {
  byId("link").textContent = state;
  byId("link").className = `badge ${tint}`;
  byId("notice").hidden = headline === "";
  byId("notice").className = tint === "green" ? "blue" : tint;
  // A screen reader repeats an alert whenever it is written.
  if (byId("notice").textContent !== `${headline} ${detail}`) {
    byId("notice").replaceChildren(element("b", "", headline), " ", detail);
  }
  document.body.classList.toggle("stale", tint === "red");
  document.title = `${state === "live" ? "" : `[${state}] `}gmp: ${latest?.name ?? ""}`;
}

function showSilence(why) {
  const since = answeredAt ? ` Everything below is from ${timeOfDay(answeredAt)} or before.` : "";
  showLink("not answering", "red", "The program is not answering.", why + since);
}

function showState({state, goroutines}) {
  if (state === "closed") {
    showLink("closed", "red", "The scheduler is closed.", "No goroutine will run on it again.");
  } else if (state === "closing") {
    showLink("closing", "amber", "The scheduler is closing.", `It is waiting for ${plural(goroutines, "goroutine")} to end.`);
  } else if (restartedAt && Date.now() - restartedAt < RESTART_NOTICE_MILLIS) {
    showLink("live", "green", "The program has restarted.", `Its charts, goroutines and leaks begin afresh at ${timeOfDay(restartedAt)}.`);
  } else {
    showLink("live", "green");
  }
}

function receive(now, before) {
  const restarted = latest !== null && latest.instance !== now.instance;
  latest = now;
  answeredAt = new Date();
  if (restarted) {
    restartedAt = answeredAt;
    restartListeners.forEach(listener => listener());
  }
  byId("name").textContent = now.name;
  statsListeners.forEach(listener => listener(now, restarted ? null : before));
  showState(now);
}

/** A stopped process accepts connections and never answers, so silence is noticed by the clock. */
async function poll(before) {
  const alarm = setTimeout(showSilence, SILENT_MILLIS, "It may be stopped, at a breakpoint or in a long collection.");
  const now = await ask("gmp/stats", {}, {signal: AbortSignal.timeout(GIVE_UP_MILLIS)})
      .then(response => response.json())
      .catch(failure => {
        if (failure.name !== "TimeoutError") showSilence("It has ended, or closed its debug server.");
        return null;
      });
  clearTimeout(alarm);
  setTimeout(poll, POLL_MILLIS, now);
  if (now) receive(now, before);
}

poll(null);
