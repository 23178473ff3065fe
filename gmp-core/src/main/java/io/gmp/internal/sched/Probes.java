package io.gmp.internal.sched;

import io.gmp.internal.concurrent.CompiledFlag;
import io.gmp.internal.concurrent.SpinLock;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Passes an engine's events to the {@link Probe}s of traces and profiles.
 *
 * <p>A hot path asks {@link #armed} first, which compiles to nothing while no engine has a probe.
 */
final class Probes {
  private static final CompiledFlag ARMED = new CompiledFlag();

  /** Guards every engine's lists, and the flag. Scheduling never takes it. */
  private static final SpinLock CHANGING = new SpinLock();

  private static int attachedAnywhere;

  /** Made when diagnostics are first asked for. */
  volatile @Nullable Inspector inspector;

  private volatile Probe[] attached = new Probe[0];
  private volatile boolean timingWaits;
  private final List<Runnable> lastActs = new ArrayList<>();
  private boolean terminated;

  /** Returns whether any engine has a probe. */
  static boolean armed() {
    return ARMED.isOn();
  }

  /** Returns the inspector, which is {@code candidate} unless there was one already. */
  Inspector install(Inspector candidate) {
    CHANGING.lock();
    try {
      if (inspector == null) {
        inspector = candidate;
      }
      return inspector;
    } finally {
      CHANGING.unlock();
    }
  }

  /** Starts passing events to {@code probe}. Does nothing once the engine has terminated. */
  void attach(Probe probe) {
    CHANGING.lock();
    try {
      if (!terminated) {
        Probe[] more = Arrays.copyOf(attached, attached.length + 1);
        more[more.length - 1] = probe;
        replace(more);
      }
    } finally {
      CHANGING.unlock();
    }
  }

  /** Stops passing events to {@code probe}, though one that has begun may still arrive. */
  void detach(Probe probe) {
    CHANGING.lock();
    try {
      List<Probe> rest = new ArrayList<>(Arrays.asList(attached));
      rest.remove(probe);
      replace(rest.toArray(new Probe[0]));
    } finally {
      CHANGING.unlock();
    }
  }

  private void replace(Probe[] probes) {
    attachedAnywhere += probes.length - attached.length;
    attached = probes;
    boolean timing = false;
    for (Probe probe : probes) {
      timing |= probe.timesWaits();
    }
    timingWaits = timing;
    ARMED.set(attachedAnywhere != 0);
  }

  /** Has sysmon run {@code action} as the engine ends; returns false if it has ended already. */
  boolean atTermination(Runnable action) {
    CHANGING.lock();
    try {
      return !terminated && lastActs.add(action);
    } finally {
      CHANGING.unlock();
    }
  }

  /** Undoes {@link #atTermination}. */
  void forget(Runnable action) {
    CHANGING.lock();
    try {
      lastActs.remove(action);
    } finally {
      CHANGING.unlock();
    }
  }

  /** Sysmon only, when every M has ended. */
  void terminated() {
    List<Runnable> due;
    CHANGING.lock();
    try {
      terminated = true;
      replace(new Probe[0]);
      due = List.copyOf(lastActs);
      lastActs.clear();
    } finally {
      CHANGING.unlock();
    }
    for (Runnable action : due) {
      action.run();
    }
  }

  void spawned(G g) {
    for (Probe probe : attached) {
      probe.spawned(g);
    }
  }

  void readied(G g) {
    for (Probe probe : attached) {
      probe.readied(g);
    }
  }

  void runs(M m, G g) {
    for (Probe probe : attached) {
      probe.runs(m, g);
    }
  }

  void unmounted(M m, Stack stack) {
    for (Probe probe : attached) {
      probe.unmounted(m, stack);
    }
  }

  void finished(M m, G g) {
    for (Probe probe : attached) {
      probe.finished(m, g);
    }
  }

  void stole(P thief, P victim) {
    for (Probe probe : attached) {
      probe.stole(thief, victim);
    }
  }

  /** A slow path, so it is called whether or not the flag is armed. */
  void lostP(M m, P p) {
    Stack stack = m.stack;
    if (stack != null) {
      stack.markStopped();
    }
    for (Probe probe : attached) {
      probe.lostP(m, p);
    }
  }

  void gotP(M m) {
    for (Probe probe : attached) {
      probe.gotP(m);
    }
  }

  /** Stands in for the calling goroutine's {@link LockSupport#park}, and times it. */
  void park(Stack stack, WaitReason reason) {
    if (!timingWaits) {
      LockSupport.park();
      return;
    }
    Waiter waiter = stack.waiter;
    if (waiter != null) {
      waiter.releasedAt = null;
    }
    long began = Clock.now();
    LockSupport.park();
    long nanos = Clock.now() - began;
    stack.waitReason = 0;
    for (Probe probe : attached) {
      probe.waited(stack, reason, nanos);
    }
  }
}
