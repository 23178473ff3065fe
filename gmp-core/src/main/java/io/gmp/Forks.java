package io.gmp;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.Failures;
import io.gmp.internal.concurrent.Fields;
import io.gmp.internal.jdk.Headroom;
import io.gmp.internal.jdk.ThreadResidue;
import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.Offers;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The second halves that one goroutine's nested {@link Parallel#invoke} calls have yet to run.
 *
 * <p>They form a private stack, so the usual fork is an array store, with no atomic instruction and
 * no task object. Only the oldest few, which are the largest, are on offer in {@link Offers}. When
 * an idle P takes one, the next fork or join offers another. Nothing here is shared but {@link
 * #taken} and {@link #helpers}.
 */
final class Forks {
  private static final int ON_OFFER = 2;

  /** So many forks are offered regardless, so a shallow tree of long pieces hides none of them. */
  private static final int EAGER_OFFERS = 32;

  /** Bounds the goroutines of one outermost call, whose pieces may all block. */
  private static final int HELPERS_PER_PROC = 64;

  private static final VarHandle TAKEN = Fields.handle(MethodHandles.lookup(), "taken", int.class);

  private final Scheduler scheduler = Go.scheduler();
  private final AtomicInteger helpers;

  /** Bodies. A store to an array of an interface type would have to check the element's class. */
  private @Nullable Object[] halves = new Object[16];

  private int depth;

  /** The halves below this level have been offered, or passed over. */
  private int firstPrivate;

  private @Nullable Half newestOffer;
  private int eagerOffers = EAGER_OFFERS;

  /** Offers made and not withdrawn. Less {@link #taken}, that is how many are waiting. */
  private int offered;

  private volatile int taken;

  private Forks(AtomicInteger helpers) {
    this.helpers = helpers;
  }

  /** Runs the calling goroutine's outermost fork. */
  static void invokeOutermost(Body first, Body second) throws InterruptedException {
    Forks forks =
        new Forks(
            Engine.currentGoroutine() instanceof Half half ? half.helpers() : new AtomicInteger());
    Engine.setGoroutineLocal(forks);
    try {
      forks.invoke(first, second);
    } finally {
      Engine.setGoroutineLocal(null);
    }
  }

  void invoke(Body first, Body second) throws InterruptedException {
    int level = depth;
    if (level == halves.length) {
      halves = Arrays.copyOf(halves, 2 * level);
    }
    halves[level] = second;
    depth = level + 1;
    try {
      if (wantsOffer()) {
        offer(level);
      }
      first.execute();
      if (firstPrivate < level && wantsOffer()) {
        offerOlder(level);
      }
    } catch (Throwable thrown) {
      abandon(level, thrown);
    }
    Half away = pop(level);
    if (away != null) {
      away.join();
      return;
    }
    try {
      second.execute();
    } catch (InterruptedException e) {
      throw e;
    } catch (Exception e) {
      throw Failures.unchecked(e);
    }
  }

  private boolean wantsOffer() {
    return offered - taken < ON_OFFER + eagerOffers;
  }

  /** At the fork at {@code level}, before its first half runs. */
  private void offer(int level) {
    if (carriesContext()) {
      firstPrivate = level;
    }
    offerBelow(level + 1);
  }

  private void offerOlder(int level) {
    if (!carriesContext()) {
      offerBelow(level);
    }
  }

  /** If so, a half can be offered at its own fork only: later the context may be another. */
  private boolean carriesContext() {
    return scheduler.propagates() || ThreadResidue.hasInheritableLocals(Thread.currentThread());
  }

  private void offerBelow(int limit) {
    Headroom.ensure();
    while (firstPrivate < limit
        && wantsOffer()
        && helpers.get() < HELPERS_PER_PROC * scheduler.maxProcs()) {
      Half half = new Half(portable((Body) requireNonNull(halves[firstPrivate])));
      newestOffer = half;
      firstPrivate++;
      offered++;
      eagerOffers = Math.max(eagerOffers - 1, 0);
      scheduler.engine.offers().offer(half);
    }
  }

  /** Returns {@code half} with what a spawn from here would give it. */
  private Body portable(Body half) {
    Body body = scheduler.propagate(half);
    if (!ThreadResidue.hasInheritableLocals(Thread.currentThread())) {
      return body;
    }
    Piece heir = new Piece(body);
    Thread thread = scheduler.engine.spawner().newThread(heir);
    return () -> {
      thread.start();
      heir.join();
    };
  }

  /** Ends the fork at {@code level}; returns its second half if another goroutine has that. */
  private @Nullable Half pop(int level) {
    halves[level] = null;
    depth = level;
    return level < firstPrivate ? takeBack(level) : null;
  }

  private @Nullable Half takeBack(int level) {
    firstPrivate = level;
    Half half = newestOffer;
    if (half == null || half.level != level) {
      return null;
    }
    newestOffer = half.previous;
    if (!half.withdraw()) {
      return half;
    }
    offered--;
    return null;
  }

  /** The first half threw: drops the second or waits for it, and always throws. */
  private void abandon(int level, Throwable thrown) throws InterruptedException {
    Half away = pop(level);
    Setbacks setbacks = new Setbacks();
    if (away != null && away.hasFailed() && !(thrown instanceof InterruptedException)) {
      Piece.joinAll(List.of(away), setbacks);
      setbacks.add(thrown);
    } else {
      setbacks.addCallers(thrown);
      Piece.joinAll(away == null ? List.of() : List.of(away), setbacks);
    }
    setbacks.throwIfAny();
  }

  /** The half at {@link #firstPrivate}, as an offer. */
  private final class Half extends Piece {
    final int level = firstPrivate;
    final @Nullable Half previous = newestOffer;

    Half(Body body) {
      super(body);
    }

    AtomicInteger helpers() {
      return helpers;
    }

    @Override
    protected void taken() {
      helpers.incrementAndGet();
      TAKEN.getAndAdd(Forks.this, 1);
    }

    @Override
    protected void finished() {
      helpers.decrementAndGet();
    }
  }
}
