package io.gmp.internal.sched;

import static io.gmp.internal.observation.Gauges.NONE;

import io.gmp.internal.observation.Gauges;
import io.gmp.internal.observation.Gauges.Machine;
import io.gmp.internal.observation.Gauges.Proc;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads {@link Gauges} off a running engine, racily. */
final class GaugeReader {
  private GaugeReader() {}

  static Gauges read(Engine engine) {
    long spawns = 0;
    long steals = 0;
    long handOffs = 0;
    long preemptions = 0;
    for (P p : engine.resize.all()) {
      spawns += p.ledger.spawned();
      steals += p.steals;
      handOffs += p.handOffs;
      preemptions += p.preemptions;
    }
    for (Inbox inbox : engine.global.inboxes()) {
      spawns += inbox.ledger.spawned();
    }
    List<Proc> procs = new ArrayList<>();
    for (P p : engine.procs) {
      procs.add(read(p));
    }
    return new Gauges(
        Clock.now(),
        Math.min(engine.idle.procs(), procs.size()),
        engine.threads.count(),
        engine.idle.spinners(),
        engine.shutdown.isTerminated() ? 0 : engine.idle.threads(),
        engine.global.size() + engine.preempted.size() + engine.standby.woken.size(),
        engine.shutdown.liveGoroutines(),
        spawns,
        steals,
        handOffs,
        preemptions,
        List.copyOf(procs));
  }

  private static Proc read(P p) {
    M m = p.m;
    RunQueue queue = p.queue;
    return new Proc(
        p.id,
        m == null ? NONE : m.threadId(),
        m == null ? NONE : idOf(m.goroutine()),
        queue.size(),
        queue.hasNext(),
        p.timers.size(),
        p.stacks.size(),
        Integer.toUnsignedLong(p.schedTick),
        p.ledger.spawned(),
        p.steals,
        p.handOffs,
        p.preemptions);
  }

  static Machine read(M m) {
    Stack stack = m.stack;
    return new Machine(
        m.threadId(),
        m.guard.isLost() ? NONE : m.p.id,
        stack == null ? NONE : idOf(stack.g),
        m.spinning,
        stack == null && m.getState() != Thread.State.RUNNABLE,
        stack != null && stack.lock != null);
  }

  private static long idOf(@Nullable G g) {
    return g == null ? NONE : g.id;
  }
}
