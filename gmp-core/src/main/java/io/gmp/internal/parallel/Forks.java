package io.gmp.internal.parallel;

import static java.util.Objects.requireNonNull;

import io.gmp.Body;
import io.gmp.Call;
import io.gmp.internal.Access;
import io.gmp.internal.Failures;
import io.gmp.internal.concurrent.Fields;
import io.gmp.internal.jdk.Headroom;
import io.gmp.internal.jdk.ScopedBindings;
import io.gmp.internal.jdk.ThreadResidue;
import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.G;
import io.gmp.internal.sched.Offers;
import io.gmp.internal.sched.Stack;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The second halves that one goroutine's nested {@code Parallel.invoke} calls have yet to run.
 *
 * <p>They form a private stack, so the usual fork is an array store, with no atomic instruction and
 * no task object. Only the oldest few, which are the largest, are on offer in {@link Offers}. When
 * an idle P takes one, the next fork or join offers another. Nothing here is shared but {@link
 * #taken} and {@link #helpers}.
 */
public final class Forks {
  private static final int ON_OFFER = 2;

  /**
   * This many forks are always offered, so that idle Ps can take every piece of a small tree of
   * long pieces.
   */
  private static final int EAGER_OFFERS = 32;

  /** Bounds the goroutines of one outermost call, whose pieces may all block. */
  private static final int HELPERS_PER_PROC = 64;

  private static final VarHandle TAKEN = Fields.handle(MethodHandles.lookup(), "taken", int.class);

  private final Engine engine = Access.currentEngine();
  private final boolean propagates = Access.get().propagates();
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

  /** Runs two pieces, on the calling goroutine or else on a new one. */
  public static void invoke(Body first, Body second) throws InterruptedException {
    Piece.checkInterrupt();
    Stack stack = Stack.current();
    if (stack != null && stack.local() instanceof Forks forks) {
      forks.fork(first, second);
    } else {
      startOutermost(first, second);
    }
  }

  /**
   * Makes a call during which the caller's children inherit something else. The halves forked
   * before it are not offered meanwhile, since they would inherit that too.
   */
  public static <T extends @Nullable Object, X extends Exception> T callApart(Call<T, X> call)
      throws X, InterruptedException {
    Stack stack = Stack.current();
    if (stack == null || !(stack.local() instanceof Forks outer)) {
      return call.call();
    }
    stack.setLocal(null);
    try {
      return call.call();
    } finally {
      stack.setLocal(outer);
    }
  }

  private static void startOutermost(Body first, Body second) throws InterruptedException {
    Piece.onGoroutine(() -> invokeOutermost(first, second));
  }

  private static void invokeOutermost(Body first, Body second) throws InterruptedException {
    Stack stack = requireNonNull(Stack.current());
    Forks forks =
        new Forks(G.current() instanceof Half half ? half.helpers() : new AtomicInteger());
    stack.setLocal(forks);
    try {
      forks.fork(first, second);
    } finally {
      stack.setLocal(null);
    }
  }

  private void fork(Body first, Body second) throws InterruptedException {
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

  /** If true, a half may be offered only at its own fork, since the context may change later. */
  private boolean carriesContext() {
    return propagates
        || ThreadResidue.hasInheritableLocals(Thread.currentThread())
        || ScopedBindings.current() != null;
  }

  private void offerBelow(int limit) {
    Headroom.ensure();
    while (firstPrivate < limit
        && wantsOffer()
        && helpers.get() < HELPERS_PER_PROC * engine.maxProcs()) {
      Half half = new Half(portable((Body) requireNonNull(halves[firstPrivate])));
      newestOffer = half;
      firstPrivate++;
      offered++;
      eagerOffers = Math.max(eagerOffers - 1, 0);
      engine.offers().offer(half);
    }
  }

  /** Returns {@code half} with what a spawn from here would give it. */
  private Body portable(Body half) {
    Body body = propagates ? Piece.propagate(half) : half;
    if (!ThreadResidue.hasInheritableLocals(Thread.currentThread())) {
      return body;
    }
    Piece inheriting = new Piece(body);
    Thread thread = engine.spawner().newThread(inheriting);
    return () -> {
      thread.start();
      inheriting.join();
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
    FirstFailure failures = new FirstFailure();
    if (away != null && away.hasFailed() && !(thrown instanceof InterruptedException)) {
      Piece.joinAll(List.of(away), failures);
      failures.add(thrown);
    } else {
      failures.addCallers(thrown);
      Piece.joinAll(away == null ? List.of() : List.of(away), failures);
    }
    failures.throwIfAny();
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
