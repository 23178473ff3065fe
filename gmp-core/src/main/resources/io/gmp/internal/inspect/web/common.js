// What the other scripts share. Text from the server reaches the document only as text nodes.

const byId = id => document.getElementById(id);

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function button(className, action, ...children) {
  const made = element("button", className, ...children);
  made.onclick = event => {
    event.preventDefault(); // In a row's summary, the click would also open the row.
    action();
  };
  return made;
}

const whole = new Intl.NumberFormat("en").format;
const compact = new Intl.NumberFormat("en", {notation: "compact", maximumSignificantDigits: 3}).format;
const count = number => number < 100_000 ? whole(Math.round(number)) : compact(number);
const share = (part, total) => `${Number((100 * part / total).toPrecision(3))}%`;
const plural = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;

function duration(nanos, digits = 3) {
  const [unit, size] = [["s", 1e9], ["ms", 1e6], ["µs", 1e3]].find(([, size]) => nanos >= size) ?? ["ns", 1];
  return `${Number((nanos / size).toPrecision(digits))} ${unit}`;
}

/** Returns a time in its largest whole unit, as in "1 minute". */
function roughly(millis) {
  const [unit, size] = [["day", 864e5], ["hour", 36e5], ["minute", 6e4]].find(([, size]) => millis >= size) ?? ["second", 1e3];
  return plural(Math.floor(millis / size), unit);
}

const timeOfDay = (date = new Date()) => date.toLocaleTimeString("en-GB");

/** Shows line breaks, and the characters that reorder text, as escapes. */
const visible = text =>
    text.replace(/[\p{Bidi_Control}\p{Cc}]/gu, c => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);
const quote = name => visible(JSON.stringify(name));

async function ask(route, parameters = {}, options = {}) {
  const response = await fetch(`/debug/${route}?${new URLSearchParams(parameters)}`, options);
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** The controls and the status line of a panel that does one thing at a time. */
class Activity {
  #panel;
  #note;
  #progress;
  #cancel;
  #aborter = null;

  constructor(panel) {
    this.#panel = panel;
    this.#note = panel.querySelector("[role=status]");
    this.#progress = panel.querySelector("progress");
    this.#cancel = panel.querySelector(".cancel");
    this.#cancel?.addEventListener("click", () => this.#aborter?.abort());
  }

  get busy() {
    return this.#aborter !== null;
  }

  say(text, failed = false) {
    this.#note.textContent = text;
    this.#note.classList.toggle("failed", failed);
  }

  /** Runs an action unless one is running, and notes what it returns or throws. */
  async run(meanwhile, action) {
    if (this.busy) return;
    const starter = document.activeElement;
    this.#setAborter(new AbortController());
    this.say(meanwhile);
    try {
      this.say(await action(this.#aborter.signal));
    } catch (failure) {
      const cancelled = this.#aborter.signal.aborted;
      const lost = failure instanceof TypeError && /fetch|network|load failed/i.test(failure.message);
      this.say(cancelled ? "Cancelled" : lost ? "The program did not answer" : failure.message, !cancelled);
    } finally {
      if (document.activeElement === this.#cancel) starter.focus();
      this.#setAborter(null);
    }
  }

  /** The buttons only look disabled, since one that is loses the focus. */
  #setAborter(aborter) {
    this.#aborter = aborter;
    this.#panel.classList.toggle("busy", this.busy);
    this.#panel.querySelectorAll(".starts").forEach(control => control.ariaDisabled = String(this.busy));
    this.#progress.removeAttribute("value");
    if (this.#cancel) this.#cancel.hidden = !this.busy;
  }

  /** Returns a recording's file, and counts down from when its reply begins, as the recording then has. */
  async record(what, route, parameters, signal) {
    const response = await ask(route, parameters, {signal});
    const began = performance.now();
    const show = () => {
      const left = parameters.seconds - (performance.now() - began) / 1000;
      const text = left > 0 ? `Recording ${what}: ${Math.ceil(left)} s left` : `Reading ${what}…`;
      if (text !== this.#note.textContent) this.say(text);
      if (left > 0) this.#progress.value = 1 - left / parameters.seconds; else this.#progress.removeAttribute("value");
    };
    show();
    const ticker = setInterval(show, 50);
    return response.blob().finally(() => clearInterval(ticker));
  }
}

function offer(link, file, name) {
  URL.revokeObjectURL(link.href);
  link.href = URL.createObjectURL(file);
  link.download = name;
}

/** Clears a canvas, and returns a pen in its CSS colour that draws sharply in CSS pixels. */
function blank(canvas) {
  const {clientWidth: width, clientHeight: height} = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.fillStyle = pen.strokeStyle = getComputedStyle(canvas).color;
  return {pen, width, height};
}
