package io.gmp;

import io.gmp.chan.ReceiveChan;
import java.time.Duration;

/** The handle of a goroutine. Go has none; here one can be joined and cancelled. */
public sealed interface Goroutine permits GoroutineHandle, GoroutineView {
  /** What a goroutine is doing. These are Go's states. */
  enum State {
    /** Created but not yet spawned. */
    IDLE,
    /** Queued, and waiting for a P. */
    RUNNABLE,
    /** Running Java code. */
    RUNNING,
    /** In {@link Go#blocking}, or found to be blocking its thread. */
    SYSCALL,
    /** Parked. */
    WAITING,
    /** Finished. */
    DEAD
  }

  /** {@return a positive number that no other goroutine of its scheduler has} */
  long id();

  /** {@return the name given at the spawn, or the empty string} */
  String name();

  /** {@return the state at some moment during the call} */
  State state();

  /**
   * Returns for how long the goroutine has been on a thread, up to now. Time in {@link Go#blocking}
   * does not count, nor does that in another blocking call once the scheduler has noticed it. This
   * is elapsed time, so it includes a pause of the JVM or of the OS.
   *
   * @return the time since accounting was turned on; it stays as it is once the goroutine has ended
   * @throws IllegalStateException unless {@linkplain Scheduler.Builder#accounting accounting} is
   *     on. A goroutine from before that may throw too, unless it has run since.
   */
  Duration runningTime();

  /**
   * Waits until the goroutine has finished, however it ends. All that it did happens before this
   * returns.
   *
   * @throws InterruptedException if the caller is interrupted first
   * @throws IllegalStateException if a goroutine would wait for itself
   */
  void join() throws InterruptedException;

  /**
   * As {@link #join()}, with a time limit.
   *
   * @param timeout the longest to wait
   * @return whether the goroutine has finished
   * @throws InterruptedException if the caller is interrupted first
   */
  boolean join(Duration timeout) throws InterruptedException;

  /**
   * Returns a channel that closes when the goroutine has finished, so that a {@link
   * io.gmp.chan.Select} can wait for it. {@link #join} then returns without waiting.
   *
   * @return the same channel each time
   */
  ReceiveChan<Void> done();

  /**
   * Interrupts this goroutine, and never another that uses its thread later. One that has not
   * started runs with its interrupt flag set. From now on an {@link InterruptedException}, or any
   * exception thrown with the flag still set, ends it quietly.
   */
  void cancel();
}
