package io.gmp.internal.wait;

import static io.gmp.internal.timer.Timer.NEVER;
import static java.util.Objects.requireNonNull;

import io.gmp.internal.concurrent.Fields;
import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.Stack;
import io.gmp.internal.sched.StackState;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.WeakReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A thread's place in a {@link WaitQueue}; Go's sudog. Each thread reuses one, so a wait allocates
 * nothing.
 *
 * <p>Whoever removes a waiter from its list, under the list's lock, decides how the wait ends. A
 * waker that did so must call {@link #wake} after unlocking. A waiter that is interrupted or times
 * out tries to remove itself; if it cannot, it has been chosen, and waits for that call. So nothing
 * handed to a waiter is lost, and no waker touches a waiter that has moved on.
 */
public final class Waiter {
  /** Weak, so that a plain thread does not keep gmp's class loader alive. */
  private static final ThreadLocal<WeakReference<Waiter>> OF_PLAIN_THREAD = new ThreadLocal<>();

  private static final VarHandle WOKEN =
      Fields.handle(MethodHandles.lookup(), "woken", boolean.class);

  /** A number that the list's owner passes from the waiter to its waker, or back. */
  public long number;

  /** What the channel layer keeps for this thread, so that its waits allocate nothing either. */
  public @Nullable Object attachment;

  /** For the mutex profile: where the lock was released that ended this wait. */
  public @Nullable Throwable releasedAt;

  // Under the list's lock.
  @Nullable Waiter next;
  @Nullable Waiter previous;
  boolean listed;

  private final Thread thread = Thread.currentThread();
  private final @Nullable Stack stack;
  private volatile boolean woken;

  private Waiter(@Nullable Stack stack) {
    this.stack = stack;
  }

  /** Returns the calling thread's waiter, ready to be listed. */
  public static Waiter current() {
    Stack stack = Stack.current();
    Waiter waiter = stack == null ? ofPlainThread() : of(stack);
    if (waiter == null) {
      waiter = new Waiter(stack);
      requireNonNull(stack).setWaiter(waiter);
    }
    WOKEN.set(waiter, false); // Published by the list's lock.
    return waiter;
  }

  /**
   * Returns the waiter of the goroutine on {@code stack}, or null before the stack's first wait.
   */
  public static @Nullable Waiter of(Stack stack) {
    return (Waiter) stack.waiter();
  }

  private static Waiter ofPlainThread() {
    WeakReference<Waiter> cached = OF_PLAIN_THREAD.get();
    Waiter waiter = cached == null ? null : cached.get();
    if (waiter == null) {
      waiter = new Waiter(null);
      OF_PLAIN_THREAD.set(new WeakReference<>(waiter));
    }
    return waiter;
  }

  /** Returns whether the waiting thread has been interrupted. */
  public boolean isInterrupted() {
    return thread.isInterrupted();
  }

  /** Ends the wait. The caller removed this waiter from its list, and holds no lock. */
  public void wake() {
    if (stack == null) {
      woken = true;
      LockSupport.unpark(thread);
    } else {
      markWoken();
      stack.unpark();
    }
  }

  private void markWoken() {
    WOKEN.setRelease(this, true);
  }

  /** Links the atomic operations of a wake-up. That allocates, and {@link #wake} must not fail. */
  public static void preload() {
    new Waiter(null).markWoken();
    StackState.preload();
  }

  /**
   * Waits for {@link #wake}, after the caller has put this waiter in {@code queue} and unlocked.
   * Whenever this returns false or throws, the waiter has left the queue without being chosen.
   *
   * @return false if the {@link Clock} deadline came first
   */
  public boolean await(WaitQueue queue, WaitReason reason, long deadline)
      throws InterruptedException {
    try {
      queue.waitBegan();
      if (awaitWake(reason, deadline) || !giveUp(queue, reason)) {
        return true;
      }
    } catch (RuntimeException | Error cannotPark) {
      if (giveUp(queue, reason)) {
        throw cannotPark;
      }
      return true;
    }
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    return false;
  }

  /** Returns false, keeping the flag, on an interrupt or at the deadline. */
  private boolean awaitWake(WaitReason reason, long deadline) {
    while (!woken) {
      if (thread.isInterrupted() || (deadline != NEVER && Clock.now() >= deadline)) {
        return false;
      }
      Park.park(stack, reason, deadline);
    }
    return true;
  }

  /** Leaves the queue. If a waker has chosen this waiter, awaits its call and returns false. */
  private boolean giveUp(WaitQueue queue, WaitReason reason) {
    if (queue.withdraw(this)) {
      return true;
    }
    awaitUninterruptibly(reason);
    return false;
  }

  /** Waits for {@link #wake} whatever happens, and keeps the interrupt flag. */
  public void awaitUninterruptibly(WaitReason reason) {
    boolean interrupted = false;
    while (!woken) {
      interrupted |= Thread.interrupted();
      Park.park(stack, reason, NEVER);
    }
    if (interrupted) {
      thread.interrupt();
    }
  }

  /** Wakes, in order, the chain that {@link WaitList#removeAll} returned. */
  public static void wakeAll(@Nullable Waiter first) {
    Waiter waiter = first;
    while (waiter != null) {
      Waiter following = waiter.next;
      waiter.next = null;
      waiter.wake();
      waiter = following;
    }
  }
}
