package io.gmp.internal.inspect;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.concurrent.SpinLock;
import io.gmp.internal.sched.Probe;
import io.gmp.internal.sched.Probes;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What diagnostics must do as an engine ends, such as finishing a trace file. */
final class TerminationActions extends Probe {
  private final SpinLock lock = new SpinLock();

  /** Null once the engine has ended. */
  private @Nullable List<Runnable> actions = new ArrayList<>();

  void attachTo(Probes probes) {
    if (!probes.attach(this)) {
      terminated();
    }
  }

  /** Returns false if the engine has ended already. */
  boolean add(Runnable action) {
    lock.lock();
    try {
      return actions != null && actions.add(action);
    } finally {
      lock.unlock();
    }
  }

  void remove(Runnable action) {
    lock.lock();
    try {
      if (actions != null) {
        actions.remove(action);
      }
    } finally {
      lock.unlock();
    }
  }

  @Override
  protected boolean watchesSwitches() {
    return false;
  }

  @Override
  protected void terminated() {
    List<Runnable> due;
    lock.lock();
    try {
      due = requireNonNull(actions);
      actions = null;
    } finally {
      lock.unlock();
    }
    for (Runnable action : due) {
      action.run();
    }
  }
}
