package io.gmp.sim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;

import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Parallel;
import io.gmp.chan.Chan;
import io.gmp.chan.Select;
import io.gmp.context.Context;
import io.gmp.sync.Mutex;
import io.gmp.sync.RWMutex;
import io.gmp.sync.WaitGroup;
import io.gmp.sync.WeightedSemaphore;
import io.gmp.time.Ticker;
import io.gmp.time.Time;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.Lock;

/** A program that uses every kind of wait, and logs all that it sees. */
final class Workshop {
  /** Shared with every other run in the JVM, as {@code System.out} would be. */
  static final Object SHARED = new Object();

  private final StringBuilder log = new StringBuilder();
  private final Chan<Integer> jobs = Chan.unbuffered();
  private final Chan<Integer> results = Chan.buffered(2);
  private final Mutex mutex = new Mutex();
  private final RWMutex table = new RWMutex();
  private final WeightedSemaphore tools = new WeightedSemaphore(2);
  private final Semaphore jdkTools = new Semaphore(1);
  private final Object monitor = new Object();

  static String logOf(long seed) throws Exception {
    var log = new AtomicReference<String>();
    Simulation.run(seed, () -> log.set(new Workshop().run()));
    return log.get();
  }

  /** Prints a digest of each seed's log, going through the seeds in either direction. */
  public static void main(String[] args) throws Exception {
    int seeds = Integer.getInteger("seeds");
    String[] digests = new String[seeds];
    for (int i = 0; i < seeds; i++) {
      int seed = Boolean.getBoolean("backwards") ? seeds - 1 - i : i;
      byte[] log = logOf(seed).getBytes(UTF_8);
      digests[seed] = UUID.nameUUIDFromBytes(log).toString();
    }
    System.out.println(String.join(" ", digests));
  }

  private String run() throws InterruptedException {
    try (var shift = Context.background().withTimeout(ofMillis(6));
        var ticker = Ticker.start(ofMillis(2))) {
      var workers = new WaitGroup();
      for (int i = 0; i < 3; i++) {
        String name = "worker" + i;
        workers.spawn(() -> work(name));
      }
      Time.afterFunc(ofMillis(2), () -> note("bell"));
      direct(shift, ticker);
      jobs.close();
      Goroutine drain = Go.spawn(() -> results.forEach(result -> note("late " + result)));
      workers.await();
      results.close();
      drain.join();
    }
    Parallel.forEach(0, 4, i -> note("sweep " + i));
    return log.toString();
  }

  private void direct(Context shift, Ticker ticker) throws InterruptedException {
    var select = new Select();
    var job = select.send(jobs).set(0);
    var result = select.receive(results);
    var end = select.receive(shift.done());
    select.receive(ticker.chan());
    for (int next = 1; ; ) {
      var chosen = select.await();
      if (chosen == end) {
        return;
      }
      if (chosen == job && next < 8) {
        job.set(next++);
      }
      note(chosen == job ? "sent" : chosen == result ? "got " + result.value() : "tick");
    }
  }

  private void work(String name) throws InterruptedException {
    for (int job : jobs) {
      Lock lock = List.of(mutex, table.readLock(), table.writeLock()).get(job % 3);
      tools.acquire(1);
      lock.lock();
      try {
        jdkTools.acquire();
        note(name + " takes " + job);
        jdkTools.release();
        Go.sleep(ofMillis(Simulation.random().nextInt(3)));
      } finally {
        lock.unlock();
        tools.release(1);
      }
      synchronized (monitor) {
        note(name + " logs " + job);
      }
      results.send(job);
    }
  }

  private void note(String event) {
    long time = Time.nanoTime();
    synchronized (SHARED) {
      log.append(time).append(' ').append(event).append('\n');
    }
  }
}
