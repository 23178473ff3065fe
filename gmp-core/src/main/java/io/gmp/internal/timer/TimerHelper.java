package io.gmp.internal.timer;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A scheduler's thread for what a timer may not do itself, such as interrupting a thread. It needs
 * no P, so its jobs do not wait behind goroutines. It starts on first use and ends with the
 * scheduler.
 */
public final class TimerHelper implements Runnable {
  private final Queue<Runnable> jobs = new ConcurrentLinkedQueue<>();
  private final AtomicReference<@Nullable Thread> thread = new AtomicReference<>();
  private volatile boolean closed;

  /** Creates a helper that has no thread yet. */
  public TimerHelper() {}

  /** Returns whether {@link #start} has succeeded. */
  public boolean isStarted() {
    return thread.get() != null;
  }

  /**
   * Starts {@code created}, a new thread that runs this helper, unless one runs already. That waits
   * for the OS, so the owner of a timer calls this before starting the timer. If the OS refuses,
   * jobs wait for a later call to succeed.
   */
  public void start(Thread created) {
    if (thread.compareAndSet(null, created)) {
      try {
        created.start();
      } catch (OutOfMemoryError noThread) {
        thread.set(null);
      }
    }
  }

  /**
   * Queues a job, which must not throw, for a timer that is firing. After the close, timers fire on
   * a thread of {@link OrphanTimers} that may block, so that thread runs the job itself.
   */
  public void submit(Runnable job) {
    if (closed) {
      job.run();
      return;
    }
    jobs.add(job);
    LockSupport.unpark(thread.get());
  }

  @Override
  public void run() {
    while (!closed) {
      Thread.interrupted();
      if (!runNextJob()) {
        LockSupport.park(this);
      }
    }
  }

  /** A method of its own, so that the parked thread does not keep its last job reachable. */
  private boolean runNextJob() {
    Runnable job = jobs.poll();
    if (job != null) {
      job.run();
    }
    return job != null;
  }

  /**
   * Runs the remaining jobs on the caller, once the scheduler's threads have stopped firing timers.
   *
   * @return the thread, which is about to end, or null if there never was one
   */
  public @Nullable Thread close() {
    closed = true;
    LockSupport.unpark(thread.get());
    while (runNextJob()) {}
    return thread.get();
  }
}
