package io.gmp.internal.sched;

import io.gmp.internal.concurrent.CompiledFlag;
import io.gmp.internal.concurrent.SpinLock;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Passes an engine's events to its {@link Probe}s. A hot path asks {@link #armed} first, which
 * compiles to nothing while no probe of any engine watches switches.
 */
public final class Probes {
  private static final CompiledFlag ARMED = new CompiledFlag();

  /** Guards every engine's probes, and the flag. Scheduling never takes it. */
  private static final SpinLock CHANGING = new SpinLock();

  private static final Probe[] NONE = {};
  private static int watchingAnywhere;

  private volatile Probe[] attached = NONE;

  /** Those of {@link #attached} that watch switches. */
  private volatile Probe[] watching = NONE;

  private volatile boolean timingWaits;
  private boolean closed;

  Probes() {}

  /** Returns whether a probe of any engine watches switches. */
  public static boolean armed() {
    return ARMED.isOn();
  }

  /** Starts passing events to {@code probe}; returns false if the engine has terminated. */
  public boolean attach(Probe probe) {
    CHANGING.lock();
    try {
      if (!closed) {
        Probe[] more = Arrays.copyOf(attached, attached.length + 1);
        more[more.length - 1] = probe;
        replace(more);
      }
      return !closed;
    } finally {
      CHANGING.unlock();
    }
  }

  /** Stops passing events to {@code probe}, though one that has begun may still arrive. */
  public void detach(Probe probe) {
    CHANGING.lock();
    try {
      List<Probe> rest = new ArrayList<>(Arrays.asList(attached));
      rest.remove(probe);
      replace(rest.toArray(NONE));
    } finally {
      CHANGING.unlock();
    }
  }

  private void replace(Probe[] probes) {
    List<Probe> frequent = new ArrayList<>();
    boolean timing = false;
    for (Probe probe : probes) {
      if (probe.watchesSwitches()) {
        frequent.add(probe);
      }
      timing |= probe.timesWaits();
    }
    Probe[] nowWatching = frequent.toArray(NONE);
    watchingAnywhere += nowWatching.length - watching.length;
    attached = probes;
    watching = nowWatching;
    timingWaits = timing;
    ARMED.set(watchingAnywhere != 0);
  }

  /** Detaches every probe for good, and tells each. Called once, when no goroutine will run. */
  public void close() {
    Probe[] last;
    CHANGING.lock();
    try {
      closed = true;
      last = attached;
      replace(NONE);
    } finally {
      CHANGING.unlock();
    }
    for (Probe probe : last) {
      probe.terminated();
    }
  }

  void spawned(G g) {
    for (Probe probe : watching) {
      probe.spawned(g);
    }
  }

  void readied(G g) {
    for (Probe probe : watching) {
      probe.readied(g);
    }
  }

  void runs(M m, G g) {
    for (Probe probe : watching) {
      probe.runs(m, g);
    }
  }

  void unmounted(M m, Stack stack) {
    for (Probe probe : watching) {
      probe.unmounted(m, stack);
    }
  }

  void finished(M m, G g) {
    for (Probe probe : watching) {
      probe.finished(m, g);
    }
  }

  void stole(P thief, P victim) {
    for (Probe probe : watching) {
      probe.stole(thief, victim);
    }
  }

  void gotP(M m) {
    for (Probe probe : watching) {
      probe.gotP(m);
    }
  }

  /** Returns whether a goroutine should time its park, and report it to {@link #waited}. */
  public boolean timesWaits() {
    return timingWaits;
  }

  /** See {@link Probe#waited}. */
  public void waited(Stack stack, byte waitCode, long nanos) {
    for (Probe probe : watching) {
      probe.waited(stack, waitCode, nanos);
    }
  }

  void labelled(G g) {
    for (Probe probe : attached) {
      probe.labelled(g);
    }
  }

  void labelledBodyEnded() {
    for (Probe probe : attached) {
      probe.labelledBodyEnded();
    }
  }

  void lostP(M m, P p) {
    for (Probe probe : attached) {
      probe.lostP(m, p);
    }
  }

  void handedOff(M m, P p, M.@Nullable Loss why) {
    for (Probe probe : attached) {
      probe.handedOff(m, p, why);
    }
  }

  /** See {@link Probe#starved}. */
  public void starved() {
    for (Probe probe : attached) {
      probe.starved();
    }
  }
}
