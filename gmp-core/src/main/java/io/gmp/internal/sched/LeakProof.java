package io.gmp.internal.sched;

import io.gmp.internal.jdk.ThreadInsight;
import io.gmp.internal.observation.Sighting;
import java.lang.ref.PhantomReference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Proves that goroutines can never wake, by letting the collector take them.
 *
 * <p>Whoever wakes a goroutine needs a reference to it: through a channel, a lock, a timer, its
 * handle or its thread. Two lists hold one without ever waking it, the engine's registry and the
 * JDK's. The proof saves what a dump would say of each goroutine in a gmp wait, takes it off both
 * lists as a {@link Suspect}, runs the collector, and puts the survivors back.
 *
 * <p>The proof is a phantom reference, since a finalizer can still wake what a weak reference has
 * let go. For one platform thread at a time.
 */
final class LeakProof {
  private static final int MAX_COLLECTIONS = 4;
  private static final long FINALIZER_NANOS = 20_000_000;

  private static final class Case extends PhantomReference<Stack> {
    final Suspect suspect;
    final Sighting sighting;
    boolean untracked;

    Case(Stack stack, Suspect suspect, Sighting sighting) {
      super(stack, null);
      this.suspect = suspect;
      this.sighting = sighting;
    }

    boolean isProven() {
      return refersTo(null);
    }

    /** Returns whether only a finalizer could reach the goroutine, and it has not run since. */
    boolean isOpen() {
      return suspect.refersTo(null) && !isProven() && suspect.survivor() == null;
    }
  }

  private final Engine engine;

  /** Between two proofs, only the cases that a finalizer has kept open. */
  private List<Case> cases = new ArrayList<>();

  LeakProof(Engine engine) {
    this.engine = engine;
  }

  /**
   * Adds the new leaks to {@code proven}, by id, and returns whether the collector ran. The caller
   * must count those as finished, or a close would wait for them.
   */
  boolean run(List<Sighting> proven) {
    try {
      accuseAll();
      return collect();
    } finally {
      engine.stacks.restoreSuspects();
      closeCases(proven);
      proven.sort(Comparator.comparingLong(Sighting::id));
    }
  }

  /** A method of its own, so that no frame holds a stack when the collector runs. */
  private void accuseAll() {
    Census census = new Census(Integer.MAX_VALUE);
    for (Stack stack : engine.stacks.snapshot()) {
      Suspect suspect = couldLeak(stack.gmpWait()) ? Suspect.accuse(stack) : null;
      if (suspect == null) {
        continue;
      }
      Sighting sighting = couldLeak(stack.gmpWait()) ? census.sight(stack, true) : null;
      if (sighting == null) {
        stack.suspect = null;
        continue;
      }
      Case opened = new Case(stack, suspect, sighting);
      cases.add(opened);
      engine.stacks.weaken(stack, suspect);
      opened.untracked = ThreadInsight.untrack(stack.thread);
    }
  }

  /** Any other timed wait is reachable from its timer. */
  static boolean couldLeak(@Nullable WaitReason reason) {
    return reason != null && reason != WaitReason.SLEEP && reason != WaitReason.IO_WAIT;
  }

  private boolean collect() {
    WeakReference<Object> canary = new WeakReference<>(new Object());
    System.gc();
    if (!canary.refersTo(null)) {
      return false;
    }
    for (int i = 1; i < MAX_COLLECTIONS && cases.stream().anyMatch(Case::isOpen); i++) {
      LockSupport.parkNanos(FINALIZER_NANOS);
      System.gc();
    }
    return true;
  }

  private void closeCases(List<Sighting> proven) {
    List<Case> open = new ArrayList<>();
    for (Case each : cases) {
      Stack survivor = each.suspect.survivor();
      if (survivor != null) {
        survivor.suspect = null;
        if (each.untracked) {
          ThreadInsight.track(survivor.thread);
        }
      } else if (each.isProven()) {
        proven.add(each.sighting);
      } else {
        open.add(each);
      }
    }
    cases = open;
  }
}
