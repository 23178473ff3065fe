package io.gmp.bench.preempt;

import io.gmp.Go;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** What {@link Pinned} measures. JDK 21 runs this file from source, so it stands alone. */
final class PinnedProgram {
  private static final int TASKS = 200;
  private static final int BURSTS = 6;
  private static final long SLEEP_MILLIS = 10;
  private static final long PATIENCE_SECONDS = 3;

  private interface Wait {
    void run() throws InterruptedException;
  }

  /** Stands for a connection. Each task has its own, so no lock is ever contended. */
  private static final class Connection {
    synchronized void inMonitor(Wait wait) throws InterruptedException {
      wait.run();
    }

    void inLock(Wait wait) throws InterruptedException {
      Lock lock = new ReentrantLock();
      lock.lock();
      try {
        wait.run();
      } finally {
        lock.unlock();
      }
    }
  }

  private PinnedProgram() {}

  /**
   * Takes an executor, a kind of lock and a kind of wait. For each burst it prints the tasks left
   * unfinished and the nanoseconds taken, and it stops after a burst that stalls.
   */
  public static void main(String[] args) throws InterruptedException {
    Executor executor =
        switch (args[0]) {
          case "gmp" -> Go::spawn;
          case "virtual" -> Thread::startVirtualThread;
          case "platform" -> Executors.newCachedThreadPool();
          default -> throw new IllegalArgumentException(args[0]);
        };
    long finished = TASKS;
    for (int i = 0; i < BURSTS && finished == TASKS; i++) {
      long start = System.nanoTime();
      finished = burst(executor, args[1].equals("monitor"), args[2].equals("sleep"));
      System.out.println(TASKS - finished + " " + (System.nanoTime() - start));
    }
    System.exit(0);
  }

  private static long burst(Executor executor, boolean monitor, boolean sleep)
      throws InterruptedException {
    var arrived = new CountDownLatch(TASKS);
    var done = new CountDownLatch(TASKS);
    Wait wait =
        sleep
            ? () -> Thread.sleep(SLEEP_MILLIS)
            : () -> {
              arrived.countDown();
              arrived.await();
            };
    for (int i = 0; i < TASKS; i++) {
      executor.execute(
          () -> {
            try {
              if (monitor) {
                new Connection().inMonitor(wait);
              } else {
                new Connection().inLock(wait);
              }
              done.countDown();
            } catch (InterruptedException e) {
              throw new IllegalStateException(e);
            }
          });
    }
    return done.await(PATIENCE_SECONDS, TimeUnit.SECONDS) ? TASKS : TASKS - done.getCount();
  }
}
