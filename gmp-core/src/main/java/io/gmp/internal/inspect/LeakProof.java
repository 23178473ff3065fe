package io.gmp.internal.inspect;

import io.gmp.internal.jdk.ThreadInsight;
import io.gmp.internal.sched.G;
import io.gmp.internal.sched.Membership;
import io.gmp.internal.sched.Stack;
import io.gmp.internal.sched.StackRegistry;
import io.gmp.internal.sched.StackRegistry.WeakStack;
import io.gmp.internal.wait.WaitReason;
import java.lang.ref.PhantomReference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Proves that goroutines can never wake, by letting the collector take them.
 *
 * <p>Whoever wakes a goroutine needs a reference to it: through a channel, a lock, a timer, its
 * handle or its thread. Two lists hold one without ever waking it, the engine's registry and the
 * JDK's. The proof saves what a dump would say of each goroutine in such a wait, takes it off both
 * lists as a {@link WeakStack}, runs the collector, and puts the survivors back.
 *
 * <p>The proof is a phantom reference, since a finalizer can still wake what a weak reference has
 * let go. For one platform thread at a time.
 */
final class LeakProof {
  private static final int MAX_COLLECTIONS = 4;
  private static final long FINALIZER_NANOS = 20_000_000;

  private static final class Candidate extends PhantomReference<Stack> {
    final WeakStack weak;
    final GoroutineSnapshot snapshot;

    /** A leaked goroutine never ends, so the check frees its places in lanes. */
    final @Nullable Membership membership;

    boolean untracked;

    Candidate(Stack stack, WeakStack weak, GoroutineSnapshot snapshot) {
      super(stack, null);
      this.weak = weak;
      this.snapshot = snapshot;
      G g = stack.goroutine();
      membership = g == null ? null : g.membership();
    }

    boolean isProven() {
      return refersTo(null);
    }

    /** Returns whether only a finalizer could reach the goroutine, and it has not run since. */
    boolean isUndecided() {
      return weak.refersTo(null) && !isProven() && weak.survivor() == null;
    }
  }

  private final StackRegistry stacks;

  /** Between two proofs, only the candidates that a finalizer has left undecided. */
  private List<Candidate> candidates = new ArrayList<>();

  LeakProof(StackRegistry stacks) {
    this.stacks = stacks;
  }

  /**
   * Adds the new leaks to {@code proven}, by id, and returns whether the collector ran. The caller
   * must count those as finished, or a close would wait for them.
   */
  boolean run(boolean jdkWaits, List<GoroutineSnapshot> proven) {
    try {
      weakenAll(jdkWaits);
      return collect();
    } finally {
      stacks.restoreWeak();
      sortCandidates(proven);
      proven.sort(Comparator.comparingLong(GoroutineSnapshot::id));
    }
  }

  /** A method of its own, so that no frame holds a stack when the collector runs. */
  private void weakenAll(boolean jdkWaits) {
    List<Stack> all = stacks.snapshot();
    Census census = new Census(all, new LockOwners(all, Stream.empty()));
    for (Stack stack : all) {
      WeakStack weak = couldLeak(stack, jdkWaits) ? WeakStack.weaken(stack) : null;
      if (weak == null) {
        continue;
      }
      GoroutineSnapshot snapshot = couldLeak(stack, jdkWaits) ? census.snapshot(stack, true) : null;
      // Only its frames tell a socket's park from the others.
      if (snapshot == null || (stack.waitCode() == 0 && !snapshot.key().isJdkPark())) {
        WeakStack.forget(stack);
        continue;
      }
      Candidate candidate = new Candidate(stack, weak, snapshot);
      candidates.add(candidate);
      stacks.listWeakly(stack, weak);
      candidate.untracked = ThreadInsight.untrack(stack.thread());
    }
  }

  private static boolean couldLeak(Stack stack, boolean jdkWaits) {
    WaitReason reason = WaitReason.of(stack);
    if (reason != null || !jdkWaits) {
      return couldLeak(reason);
    }
    Thread thread = stack.thread();
    return ThreadInsight.isParked(thread) && ThreadInsight.stateOf(thread) == Thread.State.WAITING;
  }

  /** Sleeps and I/O waits never count. Any other timed wait stays reachable from its timer. */
  static boolean couldLeak(@Nullable WaitReason reason) {
    return reason != null && reason != WaitReason.SLEEP && reason != WaitReason.IO_WAIT;
  }

  private boolean collect() {
    WeakReference<Object> canary = new WeakReference<>(new Object());
    System.gc();
    if (!canary.refersTo(null)) {
      return false;
    }
    for (int i = 1;
        i < MAX_COLLECTIONS && candidates.stream().anyMatch(Candidate::isUndecided);
        i++) {
      LockSupport.parkNanos(FINALIZER_NANOS);
      System.gc();
    }
    return true;
  }

  private void sortCandidates(List<GoroutineSnapshot> proven) {
    List<Candidate> undecided = new ArrayList<>();
    for (Candidate each : candidates) {
      Stack survivor = each.weak.survivor();
      if (survivor != null) {
        WeakStack.forget(survivor);
        if (each.untracked) {
          ThreadInsight.track(survivor.thread());
        }
      } else if (each.isProven()) {
        proven.add(each.snapshot);
        if (each.membership != null) {
          each.membership.endAll();
        }
      } else {
        undecided.add(each);
      }
    }
    candidates = undecided;
  }
}
