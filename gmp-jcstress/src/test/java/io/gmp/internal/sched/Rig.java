package io.gmp.internal.sched;

/** A real engine that has no threads: the actors play its Ms and sysmon. */
final class Rig {
  final Engine engine;
  final Tally tally = new Tally();

  Rig(int procs) {
    Config usual = Config.DEFAULTS;
    Config config =
        new Config(
            usual.name(),
            procs,
            usual.timeSliceNanos(),
            usual.maxThreads(),
            usual.maxOverrun(),
            usual.maxStack(),
            usual.freshThreads(),
            usual.keepAliveNanos());
    engine = new Engine(config, this);
  }

  /** Returns an M that holds the idle P {@code id} and is inside the runtime. */
  M scheduling(int id) {
    P p = engine.idle.takeP(engine.procs.inUse()[id], false);
    M m = new M(engine, "m", p);
    m.acceptNextP();
    return m;
  }

  /** Returns an M that holds the idle P {@code id} and is looking for work. */
  M spinning(int id) {
    M m = scheduling(id);
    engine.idle.spin(m);
    return m;
  }

  /** Returns an M that holds the idle P {@code id} and is running a goroutine's own code. */
  M running(int id) {
    M m = scheduling(id);
    m.guard.leave();
    return m;
  }

  /** Returns a stack whose thread never starts, and on which {@code g} counts as running. */
  Stack stackFor(G g) {
    Stack.dedicateTo(g, engine);
    return g.stack;
  }

  /** After the race. Returns how many goroutines were lost or taken twice. */
  int faults() {
    for (P p : engine.procs.inUse()) {
      tally.drain(p.queue);
    }
    tally.drain(engine.global);
    return tally.faults();
  }
}
