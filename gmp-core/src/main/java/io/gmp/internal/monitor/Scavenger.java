package io.gmp.internal.monitor;

import static io.gmp.internal.timer.Timer.NEVER;

import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.Idle;
import io.gmp.internal.sched.Stack;
import io.gmp.internal.sched.StackPool;
import java.util.ArrayList;
import java.util.List;

/** Ends the free stacks that nobody has needed for a while. For sysmon only. */
final class Scavenger {
  private final StackPool pool;
  private final Idle idle;
  private final long periodNanos;
  private long dueAt;

  /** How many stacks were in the pool after the last round. */
  private int leftOver;

  Scavenger(Engine engine) {
    pool = engine.stackPool();
    idle = engine.idle();
    periodNanos = engine.config().keepAliveNanos() / 2;
    dueAt = Clock.after(periodNanos);
  }

  /**
   * If a round is due, retires the stacks that have been in the pool since the last, and moves
   * there those of idle and retired Ps. Returns whether one was due.
   */
  boolean runIfDue(long now) {
    if (now < dueAt) {
      return false;
    }
    dueAt = Clock.after(periodNanos);
    pool.retire(Math.min(leftOver, pool.size()));
    List<Stack> cached = new ArrayList<>();
    pool.takeOrphans(cached);
    idle.takeCachedStacks(cached);
    for (Stack stack : cached) {
      pool.add(stack);
    }
    leftOver = pool.size();
    return true;
  }

  /** Returns when an idle engine needs the next round, which is never once no stack is free. */
  long nextRound() {
    return pool.isEmpty() && !idle.hasCachedStacks() ? NEVER : dueAt;
  }
}
