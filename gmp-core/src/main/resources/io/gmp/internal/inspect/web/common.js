// What the other scripts share. Text from the server reaches the document only as text nodes.

const byId = id => document.getElementById(id);

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

const whole = new Intl.NumberFormat("en").format;
const compact = new Intl.NumberFormat("en", {notation: "compact", maximumSignificantDigits: 3}).format;
const count = number => number < 100_000 ? whole(Math.round(number)) : compact(number);
const plural = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;

function duration(nanos, digits = 3) {
  const [unit, size] = [["s", 1e9], ["ms", 1e6], ["µs", 1e3]].find(([, size]) => nanos >= size) ?? ["ns", 1];
  return `${Number((nanos / size).toPrecision(digits))} ${unit}`;
}

/** Shows line breaks, and the characters that reorder text, as escapes. */
const quote = name =>
    JSON.stringify(name).replace(/\p{Bidi_Control}/gu, c => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);

async function ask(route, parameters = {}, method = "GET") {
  const response = await fetch(`/debug/gmp/${route}?${new URLSearchParams(parameters)}`, {method});
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** Disables a button while its action runs, and notes what the action returns or throws. */
async function perform(button, note, meanwhile, action) {
  button.disabled = true;
  note.classList.remove("failed");
  note.textContent = meanwhile;
  try {
    note.textContent = await action();
  } catch (failure) {
    note.classList.add("failed");
    note.textContent = failure.message;
  } finally {
    button.disabled = false;
  }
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
