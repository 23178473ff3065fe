// A flame graph, callers above callees. A frame is a button that zooms to itself.

const FLAME_ROW = 20;
const MIN_FRAME_PIXELS = 2;
const MIN_NAMED_PIXELS = 28;

function flameTree(samples) {
  const node = (name, parent) => ({name, parent, depth: parent ? parent.depth + 1 : 0, weight: 0, callees: new Map()});
  const root = node("all", null);
  for (const {methods, weight} of samples) {
    let at = root;
    at.weight += weight;
    for (const name of methods) {
      if (!at.callees.has(name)) at.callees.set(name, node(name, at));
      at = at.callees.get(name);
      at.weight += weight;
    }
  }
  return root;
}

const heaviestFirst = node => [...node.callees.values()].sort((a, b) => b.weight - a.weight);

function frameKind({name, parent}) {
  if (!parent || name.startsWith("[")) return "plain";
  if (JDK.test(name)) return "jdk";
  return GMP.test(name) ? "gmp" : "own";
}

/** A number from 0 to 1 that a method always gets, so that neighbours differ a little in colour. */
const shadeOf = name => [...name].reduce((hash, c) => (31 * hash + c.codePointAt(0)) % 997, 0) / 997;

class FlameGraph {
  #view;
  #caption;
  #root = null;
  #zoomed = null;
  #wanted = "";
  #width = 0;
  #buttons = new Map();

  constructor(view, caption) {
    this.#view = view;
    this.#caption = caption;
    new ResizeObserver(() => view.clientWidth === this.#width || requestAnimationFrame(() => this.#draw())).observe(view);
  }

  load(samples) {
    this.#root = this.#zoomed = flameTree(samples);
    this.#caption.textContent = "Width is time, and callers are above. Click a frame to zoom, and “all” to go back.";
    this.#draw();
  }

  /** Dims the frames whose names lack a text. */
  highlight(text) {
    this.#wanted = text.toLowerCase();
    this.#draw();
  }

  #draw() {
    if (!this.#root) return;
    const focused = this.#view.contains(document.activeElement);
    this.#width = this.#view.clientWidth;
    this.#buttons.clear();
    const place = (node, left, width) => {
      this.#addFrame(node, left, width);
      for (const callee of heaviestFirst(node)) {
        const part = callee.weight / this.#zoomed.weight;
        if (part * this.#width < MIN_FRAME_PIXELS) break;
        place(callee, left, part);
        left += part;
      }
    };
    for (let caller = this.#zoomed.parent; caller; caller = caller.parent) {
      this.#addFrame(caller, 0, 1).classList.add("caller");
    }
    place(this.#zoomed, 0, 1);
    const frames = document.createDocumentFragment();
    let rows = 0;
    for (const [node, frame] of this.#buttons) {
      frames.append(frame);
      rows = Math.max(rows, node.depth + 1);
    }
    this.#view.replaceChildren(frames);
    this.#view.style.height = `${FLAME_ROW * rows}px`;
    // The graph is one stop for the Tab key. The arrow keys move within it.
    this.#buttons.get(this.#zoomed).tabIndex = 0;
    if (focused) this.#buttons.get(this.#zoomed).focus({preventScroll: true});
  }

  #addFrame(node, left, width) {
    const name = width * this.#width < MIN_NAMED_PIXELS ? "" : visible(withoutPackage(node.name));
    const frame = button(frameKind(node), () => this.#zoom(node), name);
    const about = `${visible(node.name)} · ${duration(node.weight)} · ${share(node.weight, this.#root.weight)}`;
    frame.classList.toggle("dim", !node.name.toLowerCase().includes(this.#wanted));
    frame.title = about;
    frame.tabIndex = -1;
    Object.assign(frame.style, {left: `${100 * left}%`, width: `${100 * width}%`, top: `${FLAME_ROW * node.depth}px`});
    frame.style.setProperty("--shade", shadeOf(node.name));
    // A redraw also enters a frame under a resting pointer, which must not undo a move by the keyboard.
    frame.onpointermove = frame.onfocus = () => this.#caption.textContent = about;
    frame.onkeydown = event => this.#move(node, event);
    this.#buttons.set(node, frame);
    return frame;
  }

  #zoom(node) {
    this.#zoomed = node;
    this.#draw();
  }

  #move(node, event) {
    const shown = parent => heaviestFirst(parent).filter(callee => this.#buttons.has(callee));
    const row = node.parent ? shown(node.parent) : [];
    const targets = {
      ArrowUp: node.parent,
      ArrowDown: shown(node)[0],
      ArrowLeft: row[row.indexOf(node) - 1],
      ArrowRight: row[row.indexOf(node) + 1],
    };
    if (event.key === "Escape") {
      this.#zoom(this.#root);
    } else if (Object.hasOwn(targets, event.key)) {
      event.preventDefault();
      this.#buttons.get(targets[event.key])?.focus();
    }
  }
}
