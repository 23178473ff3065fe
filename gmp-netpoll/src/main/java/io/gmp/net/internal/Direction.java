package io.gmp.net.internal;

import static io.gmp.internal.timer.Timer.NEVER;

import io.gmp.internal.jdk.Headroom;
import io.gmp.internal.wait.Deadlines;
import io.gmp.internal.wait.Park;
import io.gmp.internal.wait.WaitReason;
import io.gmp.sync.Mutex;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketTimeoutException;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The reading or the writing side of a socket or pipe: a lock that admits one call at a time, a
 * deadline, and the place where that call waits. It is half of Go's pollDesc. A call goes:
 *
 * <pre>begin(); while (an attempt would block) await(); end();</pre>
 *
 * <p>The waiter publishes itself and then reads {@code ready}, {@code deadline} and {@code closed}.
 * Whoever changes one of those then reads the waiter, and unparks it. All are volatile, so at least
 * one of the two sees the other's write. A deadline needs no timer: the waiter parks until it.
 *
 * <p>A {@code callDeadline} is a {@link Deadlines} time that limits the waits of one call, as
 * SO_TIMEOUT does. The call makes one more attempt after it, since the poller may be behind.
 *
 * <p>Only race tests extend this class, to replace {@link #park} and {@link #unpark}.
 */
public class Direction {
  private final Mutex callLock = new Mutex();
  private final String operation;
  private final WaitReason reason;

  private volatile @Nullable Thread waiter;
  private volatile boolean ready;
  private volatile long deadline = NEVER;
  private volatile boolean closed;

  /** Creates a side whose error messages name {@code operation}. */
  public Direction(String operation, WaitReason reason) {
    this.operation = operation;
    this.reason = reason;
  }

  /** Starts a call, once earlier calls have ended. Unless this throws, {@link #end} must follow. */
  public final void begin(long callDeadline) throws IOException {
    if (!callLock.tryLock()) {
      awaitCallLock(callDeadline);
    }
    try {
      check(NEVER);
    } catch (IOException | VirtualMachineError e) {
      callLock.unlock();
      throw e;
    }
  }

  /** Need not watch for a close or the deadline: those end the call that holds the lock. */
  private void awaitCallLock(long callDeadline) throws IOException {
    try {
      if (callDeadline == NEVER) {
        callLock.lockInterruptibly();
      } else if (!callLock.tryLock(callDeadline - Deadlines.now(), TimeUnit.NANOSECONDS)) {
        throw timedOut();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw interrupted();
    }
  }

  /**
   * Returns when another attempt is due, and consumes any signal. Throws as {@link #check} does.
   */
  public final void await(long callDeadline) throws IOException {
    if (hasPassed(callDeadline)) {
      check(callDeadline);
    }
    pause(callDeadline);
    check(NEVER);
    ready = false;
  }

  /** Waits for a {@link #signal}, or until {@link #check} would throw. */
  private void pause(long callDeadline) {
    Headroom.ensure();
    waiter = Thread.currentThread();
    try {
      while (!ready && !closed) {
        long until = Math.min(deadline, callDeadline);
        if (hasPassed(until) || Thread.currentThread().isInterrupted()) {
          return;
        }
        park(until);
      }
    } finally {
      waiter = null;
    }
  }

  /** Ends a call. Drops any signal, which would only cost the next call a needless attempt. */
  public final void end() {
    if (ready) {
      ready = false;
    }
    callLock.unlock();
  }

  /** Throws if this side is closed, the caller interrupted or a deadline past, in that order. */
  public final void check(long callDeadline) throws IOException {
    if (closed) {
      throw new ClosedChannelException();
    }
    if (Thread.currentThread().isInterrupted()) {
      throw interrupted();
    }
    if (hasPassed(Math.min(deadline, callDeadline))) {
      throw timedOut();
    }
  }

  private static boolean hasPassed(long time) {
    return time != NEVER && Deadlines.now() >= time;
  }

  private InterruptedIOException interrupted() {
    return new InterruptedIOException(operation + " interrupted");
  }

  private SocketTimeoutException timedOut() {
    return new SocketTimeoutException(operation + " timed out");
  }

  /** Says that an attempt may now succeed: ends the present {@link #await}, or else the next. */
  public final void signal() {
    ready = true;
    wake();
  }

  /** Signals and returns true, unless the last signal has not been consumed yet. */
  final boolean trySignal() {
    if (ready) {
      return false;
    }
    signal();
    return true;
  }

  /** Returns whether a waiter has been signalled, and has yet to run. */
  final boolean isWaking() {
    return ready && waiter != null;
  }

  /** Returns the present deadline, as a {@link Deadlines} time. */
  public final long deadline() {
    return deadline;
  }

  /** Sets the deadline of present and future calls, or clears it. */
  public final void deadline(@Nullable Instant when) {
    Headroom.ensure();
    deadlineAt(toMonotonic(when));
    Park.safePoint();
  }

  /** Sets the deadlines of two sides, with no safe point between them. */
  public static void deadline(@Nullable Instant when, Direction one, Direction other) {
    Headroom.ensure();
    long time = toMonotonic(when);
    one.deadlineAt(time);
    other.deadlineAt(time);
    Park.safePoint();
  }

  /** Reads the wall clock now, so that a later step of it moves no deadline. */
  private static long toMonotonic(@Nullable Instant when) {
    return when == null ? NEVER : Deadlines.after(Duration.between(Deadlines.wallTime(), when));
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

  private void wake() {
    Thread thread = waiter;
    if (thread != null) {
      unpark(thread);
    }
  }

  void park(long until) {
    Park.park(reason, until);
  }

  void unpark(Thread thread) {
    LockSupport.unpark(thread);
  }
}
