package io.gmp.net.internal;

import static io.gmp.internal.timer.Timer.NEVER;

import io.gmp.internal.jdk.Headroom;
import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.Park;
import io.gmp.internal.sched.Preemption;
import io.gmp.internal.sched.WaitReason;
import io.gmp.sync.Mutex;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketTimeoutException;
import java.nio.channels.ClosedChannelException;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The reading or the writing side of a connection: whose turn it is, its deadline, and the place
 * where that one caller waits. It is half of Go's pollDesc.
 *
 * <p>The waiter publishes itself and then reads {@code ready}, {@code deadline} and {@code closed}.
 * Whoever changes one of those then reads the waiter, and unparks it. All are volatile, so one side
 * sees the other. A deadline needs no timer of its own: the waiter parks until it.
 */
public class Direction {
  private final Mutex turn = new Mutex();
  private final String operation;
  private final WaitReason reason;

  private volatile @Nullable Thread waiter;
  private volatile boolean ready;
  private volatile long deadline = NEVER;
  private volatile boolean closed;

  /** Creates a side whose errors speak of {@code operation}. */
  public Direction(String operation, WaitReason reason) {
    this.operation = operation;
    this.reason = reason;
  }

  /**
   * Starts a call, after those ahead of it. Unless this throws, {@link #end} must follow.
   *
   * @param limit a {@link Clock} deadline for this call alone
   */
  public final void begin(long limit) throws IOException {
    if (!turn.tryLock()) {
      awaitTurn(limit);
    }
    try {
      check(limit);
    } catch (IOException | VirtualMachineError e) {
      turn.unlock();
      throw e;
    }
  }

  /** A close or the common deadline ends the call ahead, and so reaches each caller in turn. */
  private void awaitTurn(long limit) throws IOException {
    try {
      if (limit == NEVER) {
        turn.lockInterruptibly();
      } else if (!turn.tryLock(limit - Clock.now(), TimeUnit.NANOSECONDS)) {
        throw timedOut();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw interrupted();
    }
  }

  /** Ends the call that {@link #begin} started. */
  public final void end() {
    turn.unlock();
  }

  /** Throws if the call must not go on. A close outranks an interrupt, and that a deadline. */
  public final void check(long limit) throws IOException {
    if (closed) {
      throw new ClosedChannelException();
    }
    if (Thread.currentThread().isInterrupted()) {
      throw interrupted();
    }
    if (hasPassed(Math.min(deadline, limit))) {
      throw timedOut();
    }
  }

  private static boolean hasPassed(long time) {
    return time != NEVER && Clock.now() >= time;
  }

  private InterruptedIOException interrupted() {
    return new InterruptedIOException(operation + " interrupted");
  }

  private SocketTimeoutException timedOut() {
    return new SocketTimeoutException(operation + " timed out");
  }

  /** Follows an attempt that would have blocked: returns when another is worth making. */
  public final void await(long limit) throws IOException {
    pause(limit);
    check(limit);
  }

  /** Waits for {@link #signal}, or until {@link #check} would throw. */
  public final void pause(long limit) throws IOException {
    Headroom.ensure();
    waiter = Thread.currentThread();
    try {
      while (!ready && !closed) {
        long until = Math.min(deadline, limit);
        if (hasPassed(until) || Thread.currentThread().isInterrupted()) {
          return;
        }
        if (!requestSignal()) {
          park(until);
        }
      }
    } finally {
      waiter = null;
    }
  }

  /**
   * Sees to it that {@link #signal} will be called when there is something to do. True obliges the
   * caller to look again before it parks: opening a poller may wait, and so use up an unpark.
   */
  boolean requestSignal() throws IOException {
    return false;
  }

  void park(long until) {
    Park.park(reason, until);
  }

  void unpark(Thread thread) {
    LockSupport.unpark(thread);
  }

  private void wake() {
    Thread thread = waiter;
    if (thread != null) {
      unpark(thread);
    }
  }

  /** Says that an attempt may now succeed. It is remembered until {@link #clearSignal}. */
  public final void signal() {
    ready = true;
    wake();
  }

  final boolean isSignalled() {
    return ready;
  }

  /** For the caller whose turn it is. */
  public final void clearSignal() {
    if (ready) {
      ready = false;
    }
  }

  /** Sets the deadline of present and future calls, or clears it. */
  public final void deadline(@Nullable Instant when) {
    Headroom.ensure();
    deadlineAt(when == null ? NEVER : Clock.after(Clock.wallTime().until(when)));
    Preemption.poll();
  }

  final void deadlineAt(long when) {
    deadline = when;
    wake();
  }

  /** Ends present and future calls. */
  public final void close() {
    closed = true;
    wake();
  }

  /** Returns whether {@link #close} has been called. */
  public final boolean isClosed() {
    return closed;
  }
}
