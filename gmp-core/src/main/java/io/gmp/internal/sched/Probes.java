package io.gmp.internal.sched;

import io.gmp.internal.concurrent.CompiledFlag;
import io.gmp.internal.concurrent.SpinLock;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * Passes an engine's events to the {@link Probe}s of traces and profiles.
 *
 * <p>A hot path asks {@link #armed} first, which compiles to nothing while no engine has a probe.
 */
final class Probes {
  private static final CompiledFlag ARMED = new CompiledFlag();

  /** Guards every engine's probes, and the flag. Scheduling never takes it. */
  private static final SpinLock CHANGING = new SpinLock();

  private static int attachedAnywhere;

  private volatile Probe[] attached = new Probe[0];
  private volatile boolean timingWaits;
  private boolean closed;

  /** Returns whether any engine has a probe. */
  static boolean armed() {
    return ARMED.isOn();
  }

  /** Starts passing events to {@code probe}. Does nothing once the engine has terminated. */
  void attach(Probe probe) {
    CHANGING.lock();
    try {
      if (!closed) {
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

  /** Detaches every probe, for good. */
  void close() {
    CHANGING.lock();
    try {
      closed = true;
      replace(new Probe[0]);
    } finally {
      CHANGING.unlock();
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
