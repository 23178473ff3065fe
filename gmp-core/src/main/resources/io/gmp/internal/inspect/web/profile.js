// Records a profile, and shows it as a flame graph beside its heaviest methods.

const HEAVIEST = 8;
const MAX_LABEL_CHOICES = 100;
const MAX_CHOICE_LENGTH = 60;
const STATE_LABEL = "state=";

/** By the name of the button's file. */
const PROFILES = {
  cpu: {route: "profile", what: "the CPU profile", of: "of CPU time", empty: "No Java code was running"},
  block: {route: "block", what: "the block profile", of: "blocked", empty: "No wait ended"},
  mutex: {route: "mutex", what: "the mutex profile", of: "waiting for mutexes", empty: "No wait for a mutex ended"},
};

const profiling = new Activity(byId("profile-panel"));
const flame = new FlameGraph(byId("flame"), byId("flame-caption"));
let recorded = [];
let ofWaits = false;

/** Returns the sum of the samples' weights for each of their keys, the heaviest first. */
function weigh(samples, keysOf) {
  const sums = new Map();
  samples.forEach(sample => keysOf(sample).forEach(key => sums.set(key, (sums.get(key) ?? 0) + sample.weight)));
  return [...sums].sort((a, b) => b[1] - a[1]);
}

const totalOf = samples => samples.reduce((sum, sample) => sum + sample.weight, 0);

/** Leaves out the frames that start a goroutine, and all but the first of a run of gmp's. */
function folded(methods) {
  const first = methods.findIndex(isOwn);
  if (first < 0) return methods;
  return methods.slice(first).filter((method, i, rest) => !(GMP.test(method) && GMP.test(rest[i - 1])));
}

/** A wait ends in its reason, which is its first label. A program may have a label of that name too. */
function pathOf({methods, labels}) {
  const state = ofWaits && labels[0]?.startsWith(STATE_LABEL) && labels[0];
  const path = byId("all-frames").checked ? methods : folded(methods);
  return state ? [...path, `[${state.slice(STATE_LABEL.length)}]`] : path;
}

function heavyRow(method, weight, total) {
  const row = button("heavy", () => {
    byId("highlight").value = byId("highlight").value === method ? "" : method;
    flame.highlight(byId("highlight").value);
  }, element("span", "where", visible(withoutPackage(method))), element("span", "note", duration(weight)), element("b", "", share(weight, total)));
  row.title = method;
  row.style.setProperty("--filled", share(weight, total));
  return row;
}

function showProfile() {
  const label = byId("label").value;
  const samples = recorded.filter(sample => label === "" || sample.labels.includes(label));
  flame.load(samples.map(sample => ({methods: pathOf(sample), weight: sample.weight})));
  const total = totalOf(samples);
  const heaviest = weigh(samples, ({methods}) => [methods.findLast(isOwn) ?? methods.at(-1) ?? "no frames"]);
  byId("heaviest").replaceChildren(...heaviest.slice(0, HEAVIEST).map(([method, weight]) => heavyRow(method, weight, total)));
}

function offerLabels() {
  const total = totalOf(recorded);
  const labels = weigh(recorded, sample => sample.labels).slice(0, MAX_LABEL_CHOICES);
  byId("label").replaceChildren(new Option("Every label", ""),
      ...labels.map(([label, weight]) => new Option(`${visible(label.slice(0, MAX_CHOICE_LENGTH))} (${share(weight, total)})`, label)));
  byId("label").hidden = labels.length === 0;
}

async function recordProfile(name, signal) {
  const {route, what, of, empty} = PROFILES[name];
  const seconds = byId("profile-seconds").value;
  const file = await profiling.record(what, `pprof/${route}`, {seconds}, signal);
  recorded = await readPprof(file);
  ofWaits = name !== "cpu";
  offer(byId("profile-file"), file, `${name}.pb.gz`);
  byId("profile-file").textContent = `Save ${name}.pb.gz`;
  byId("profile-command").textContent = `go tool pprof -http=: ${name}.pb.gz`;
  Object.keys(PROFILES).forEach(each => byId(each).classList.toggle("primary", each === name));
  byId("profile").hidden = recorded.length === 0;
  byId("profile-stale").hidden = true;
  offerLabels();
  showProfile();
  const when = `in ${seconds} s, until ${timeOfDay()}`;
  return recorded.length === 0 ? `${empty} ${when}` : `${duration(totalOf(recorded))} ${of} ${when}`;
}

Object.keys(PROFILES).forEach(name =>
    byId(name).onclick = () => profiling.run("Starting…", signal => recordProfile(name, signal)));
byId("label").onchange = byId("all-frames").onchange = showProfile;
byId("highlight").oninput = event => flame.highlight(event.target.value.trim());
onRestart(() => byId("profile-stale").hidden = byId("profile").hidden);
