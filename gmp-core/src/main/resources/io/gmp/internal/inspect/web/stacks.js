// How goroutines and their frames are written, wherever they appear.

const JDK = /^(java|javax|jdk|sun|com\.sun)\./;
const GMP = /^(io\.gmp\.([A-Z]|(chan|context|diag|internal|net|sync|time)\.)|gmp\.|org\.jctools\.)/;

/** The frames of the JDK and gmp say less about a goroutine than the first of the program's own. */
const isOwn = method => !JDK.test(method) && !GMP.test(method);

const withoutPackage = name => name.replace(/^([a-z]\w*\.)+(?=[A-Z])/, "");

/** A lock's owner may be a plain thread, which has no goroutine id. */
const identify = ({id, thread, name}) => `${id ? `G${id}` : `thread #${thread}`}${name ? ` ${quote(name)}` : ""}`;

/** Returns a goroutine's id and name, as a link to it. */
const mention = who => who.id ? button("link", () => searchFor(`G${who.id}`), identify(who)) : identify(who);

const ownFrame = frames => frames.find(([method]) => isOwn(method));

function frameLines({frames, depth}) {
  const lines = frames.map(([method, line]) =>
      element("div", isOwn(method) ? "frame" : "frame library", method, element("span", "", line)));
  return depth > frames.length ? [...lines, element("div", "note", plural(depth - frames.length, "more frame"))] : lines;
}
