package io.gmp.internal.inspect;

import static io.gmp.internal.inspect.Gauges.NONE;

import io.gmp.internal.inspect.Gauges.Machine;
import io.gmp.internal.inspect.Gauges.Proc;
import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.G;
import io.gmp.internal.sched.GoroutineCount;
import io.gmp.internal.sched.Idle;
import io.gmp.internal.sched.LaneState;
import io.gmp.internal.sched.M;
import io.gmp.internal.sched.P;
import io.gmp.internal.sched.RunQueue;
import io.gmp.internal.sched.Stack;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads {@link Gauges} off a running engine, racily. */
final class GaugeReader {
  private GaugeReader() {}

  static Gauges read(Engine engine) {
    GoroutineCount goroutines = engine.goroutines();
    Idle idle = engine.idle();
    long spawns = 0;
    long steals = 0;
    long handOffs = 0;
    long preemptions = 0;
    for (P p : engine.procs().all()) {
      spawns += p.spawns();
      steals += p.steals();
      handOffs += p.handOffs();
      preemptions += p.preemptions();
    }
    spawns += goroutines.spawnedWithoutP();
    List<Proc> procs = new ArrayList<>();
    for (P p : engine.procs().inUse()) {
      procs.add(read(p));
    }
    return new Gauges(
        Clock.now(),
        Math.min(idle.procs(), procs.size()),
        engine.threads().count(),
        idle.spinners(),
        goroutines.isTerminated() ? 0 : idle.threads(),
        sharedQueues(engine),
        goroutines.live(),
        spawns,
        steals,
        handOffs,
        preemptions,
        List.copyOf(procs));
  }

  private static int sharedQueues(Engine engine) {
    int size = engine.global().size();
    for (LaneState lane : engine.lanes().live()) {
      size += lane.queue().size();
    }
    return size;
  }

  private static Proc read(P p) {
    M m = p.holder();
    RunQueue queue = p.queue();
    return new Proc(
        p.id(),
        m == null ? NONE : m.threadId(),
        m == null ? NONE : idOf(m.goroutine()),
        queue.size(),
        queue.hasNext(),
        p.timers().size(),
        p.freeStacks(),
        Integer.toUnsignedLong(p.schedTick()),
        p.spawns(),
        p.steals(),
        p.handOffs(),
        p.preemptions());
  }

  static Machine read(M m) {
    Stack stack = m.stack();
    P p = m.heldP();
    return new Machine(
        m.threadId(),
        p == null ? NONE : p.id(),
        stack == null ? NONE : idOf(stack.goroutine()),
        m.isSpinning(),
        stack == null && m.getState() != Thread.State.RUNNABLE,
        stack != null && stack.isLocked());
  }

  private static long idOf(@Nullable G g) {
    return g == null ? NONE : g.id();
  }
}
