package io.gmp.sync;

import static java.util.Objects.requireNonNull;

import io.gmp.Body;
import io.gmp.GoExit;
import io.gmp.context.CancelContext;
import io.gmp.context.Context;
import io.gmp.internal.Access;
import io.gmp.internal.Failures;
import io.gmp.internal.cancel.CancelNode;
import io.gmp.internal.cancel.Listener;
import io.gmp.internal.jdk.ScopedBindings;
import io.gmp.internal.sched.G;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Goroutines that work on one task and fail together, like {@code errgroup.Group}. The first
 * failure ends the group's {@link #context}, and when that ends the members are interrupted.
 *
 * {@snippet :
 * try (var group = ErrGroup.of(context, 8)) {
 *   for (var url : urls) group.spawn(() -> fetch(url));
 *   group.await();
 * }
 * }
 *
 * <p>A member's failure goes to the group, never to the panic handler. A member sees the scoped
 * values that were bound where it was spawned. It may spawn more members, but must not await or
 * close its own group. With a limit that can deadlock, as in Go: if every member waits in {@link
 * #spawn}, none ends to make room. {@link #trySpawn} never waits.
 */
public final class ErrGroup implements AutoCloseable {
  private static final int MAX_LATER_FAILURES = 100;

  private final Context parent;
  private final CancelContext context;
  private final WaitGroup members = new WaitGroup();
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

  /** What members threw once the context had ended, other than plain interruptions. */
  private final Queue<Throwable> laterFailures = new ConcurrentLinkedQueue<>();

  private final AtomicLong laterFailureCount = new AtomicLong();
  private final Runnable leave = this::leave;

  /** Null if there is no limit. */
  private final @Nullable WeightedSemaphore slots;

  /** A member gave up because the context had ended. */
  private volatile boolean cutShort;

  private volatile boolean reported;

  private ErrGroup(Context parent, int limit) {
    this.parent = requireNonNull(parent, "parent");
    context = parent.withCancel();
    slots = limit < 0 ? null : new WeightedSemaphore(limit);
    Failures.forgetHanded();
  }

  /**
   * Creates a group, like {@code errgroup.WithContext}.
   *
   * @param parent ends the group's context if it ends
   * @return a group without members
   */
  public static ErrGroup of(Context parent) {
    return new ErrGroup(parent, -1);
  }

  /**
   * Creates a group with a limit, like {@code SetLimit}.
   *
   * @param parent ends the group's context if it ends
   * @param limit the most members at one time; as in Go, negative means any number
   * @return a group without members
   */
  public static ErrGroup of(Context parent, int limit) {
    return new ErrGroup(parent, limit);
  }

  /**
   * {@return the group's context} It ends with the first failure, which is its cause, and when
   * {@link #await} has waited or {@link #close} is called.
   */
  public Context context() {
    return context;
  }

  /**
   * Starts a member, first waiting until the limit allows. If the context has ended, the member
   * runs with its interrupt flag set. Go calls this {@code Go}.
   *
   * @param body the member's code
   * @throws InterruptedException if the caller is interrupted before there is room
   */
  public void spawn(Body body) throws InterruptedException {
    requireNonNull(body, "body");
    if (slots != null && !slots.tryAcquire(1)) {
      slots.acquire(1);
    }
    start(body);
  }

  /**
   * Starts a member if the limit allows that now. Go calls this {@code TryGo}.
   *
   * @param body the member's code
   * @return whether it was started
   */
  public boolean trySpawn(Body body) {
    requireNonNull(body, "body");
    if (slots != null && !slots.tryAcquire(1)) {
      return false;
    }
    start(body);
    return true;
  }

  private void start(Body body) {
    try {
      members.add(1);
    } catch (StackOverflowError notAdded) {
      freeSlot();
      throw notAdded;
    }
    boolean spawned = false;
    try {
      // The wrapper runs inside the member: it sees the body's failure, and the group sees its own.
      Body wrapped = (Body) Access.get().propagate(body);
      Access.get().spawn(new Member(wrapped), leave);
      spawned = true;
    } finally {
      if (!spawned) {
        leave();
      }
    }
  }

  /** Runtime code. Frees the slot first, so that all slots are free once {@link #await} returns. */
  private void leave() {
    freeSlot();
    members.takeOne();
  }

  private void freeSlot() {
    if (slots != null) {
      slots.giveBack(1);
    }
  }

  /**
   * Waits for all members, ends the context, and throws the first failure: an unchecked one as it
   * is, a checked one as the cause of a {@link CompletionException}. Up to 100 failures that
   * followed it, or followed the end of the parent context, are suppressed exceptions of what this
   * throws.
   *
   * @throws CancellationException the context's {@link Context#err}, if no member failed but one
   *     gave up because the parent context ended
   * @throws InterruptedException if the caller is interrupted first; the members go on
   */
  public void await() throws InterruptedException {
    members.await();
    context.cancel();
    Throwable first = failure.get();
    if (first != null) {
      reported = true;
      throw withLaterFailures(first);
    }
    if (cutShort) {
      // The parent's end may have reached a member before it reached this context.
      throw withLaterFailures(requireNonNull(parent.isDone() ? parent.err() : context.err()));
    }
  }

  /**
   * Ends the context and waits for all members, keeping the interrupt flag. Throws the first
   * failure as {@link #await} does, unless that has been thrown already. Members that just gave up
   * have not failed; if one threw more than an interruption, that is logged at level {@code DEBUG}.
   *
   * <p>If the caller has just had the same failure from elsewhere, as when it and a member awaited
   * one task, it may be throwing that object already. This then throws it as the cause of a {@link
   * CompletionException}.
   */
  @Override
  public void close() {
    context.cancel();
    boolean interrupted = false;
    while (true) {
      try {
        members.await();
        break;
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    Throwable first = failure.get();
    if (first != null && !reported) {
      reported = true;
      boolean inFlight = Failures.callerMayBeThrowing(first);
      throw withLaterFailures(inFlight ? new CompletionException(first) : first);
    }
    for (Throwable later = laterFailures.poll(); later != null; later = laterFailures.poll()) {
      Failures.logUnlessInterruption("a member of an ErrGroup", later);
    }
  }

  /** As {@link Failures#unchecked}, and hands over the later failures. */
  private RuntimeException withLaterFailures(Throwable first) {
    boolean unchecked = first instanceof RuntimeException || first instanceof Error;
    Throwable thrown = unchecked ? first : new CompletionException(first);
    for (Throwable later = laterFailures.poll(); later != null; later = laterFailures.poll()) {
      thrown = Failures.suppress(thrown, later);
    }
    return Failures.unchecked(thrown);
  }

  private void memberThrew(Throwable thrown) {
    if (meansGivingUp(thrown) && (context.isDone() || parent.isDone())) {
      cutShort = true;
    } else if (failure.compareAndSet(null, thrown)) {
      context.cancel(thrown);
      return;
    }
    if (!Failures.isOnlyInterruption(thrown)
        && laterFailureCount.getAndIncrement() < MAX_LATER_FAILURES) {
      laterFailures.add(thrown);
    }
  }

  private static boolean meansGivingUp(Throwable thrown) {
    return thrown instanceof InterruptedException
        || thrown instanceof CancellationException
        || (thrown instanceof Exception && Thread.currentThread().isInterrupted());
  }

  private final class Member extends Listener implements Body {
    private final Body body;

    private final @Nullable Object bindings = ScopedBindings.current();

    /** Written before {@link #attach}, whose lock publishes it to the canceller. */
    private @Nullable G goroutine;

    Member(Body body) {
      super((CancelNode) context);
      this.body = body;
    }

    @Override
    public void execute() {
      goroutine = G.current();
      attach();
      try {
        ScopedBindings.enter(bindings);
        body.execute();
      } catch (GoExit exit) {
        throw exit;
      } catch (Throwable thrown) {
        memberThrew(thrown);
      } finally {
        ScopedBindings.exit(bindings);
        detach();
      }
    }

    @Override
    protected void cancelled() {
      requireNonNull(goroutine).cancel();
    }
  }
}
