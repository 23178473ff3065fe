package io.gmp.bench.diag;

import static io.gmp.bench.harness.Work.check;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Goroutine.State;
import io.gmp.Scheduler;
import io.gmp.bench.harness.Experiment;
import io.gmp.bench.harness.Trial;
import io.gmp.chan.Chan;
import io.gmp.diag.Diagnostics;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/**
 * Dumps and leak-checks a million parked goroutines, and compares the cost with that of 100,000.
 * They wait on channels, or else with a label each on JDK locks, whose owners a dump must find.
 */
public class MillionInspected extends Experiment {
  private static final int SMALL = 100_000;
  private static final int LARGE = 1_000_000;
  private static final int SMALL_RUNS = 3;
  private static final int PER_LOCK = 100;

  private record Millis(double dump, double dumpLocked, double noLeaks, double allLeaks) {}

  @Override
  protected List<Integer> procs() {
    return List.of(2);
  }

  /** Room for the million from the start, so that the time is not that of growing the heap. */
  @Override
  protected List<String> jvmFlags(String contender) {
    return List.of("-Xms3g");
  }

  public void gmp(Trial trial) throws InterruptedException {
    measure(SMALL);
    Millis[] small = new Millis[SMALL_RUNS];
    for (int i = 0; i < SMALL_RUNS; i++) {
      small[i] = measure(SMALL);
    }
    Millis large = measure(LARGE);
    report(trial, "grouped dump", Millis::dump, small, large);
    report(trial, "grouped dump, JDK locks", Millis::dumpLocked, small, large);
    report(trial, "check, none leaked", Millis::noLeaks, small, large);
    report(trial, "check, all leaked", Millis::allLeaks, small, large);
  }

  private static void report(
      Trial trial, String name, ToDoubleFunction<Millis> figure, Millis[] small, Millis large) {
    double base = Stream.of(small).mapToDouble(figure).average().orElseThrow();
    trial.cost(name, "ms for 100,000", base);
    trial.cost(name, "ms for a million", figure.applyAsDouble(large));
    trial.note(name, "times", figure.applyAsDouble(large) / base);
  }

  private static Millis measure(int size) throws InterruptedException {
    double dumpLocked = dumpLocked(size);
    try (Scheduler scheduler = Scheduler.builder().build()) {
      Diagnostics diagnostics = Diagnostics.of(scheduler);
      List<Chan<Integer>> held = new ArrayList<>();
      scheduler.run(() -> parkCrowd(size, held));
      while (diagnostics.stats().idleProcs() < scheduler.maxProcs()) {
        Thread.sleep(10);
      }
      check(size, diagnostics.stats().goroutines(State.WAITING));
      System.gc();
      double dump = time(size, () -> Long.parseLong(diagnostics.groupedDump().split(" ", 2)[0]));
      double noLeaks = time(0, () -> diagnostics.leaks().size());
      held.clear();
      return new Millis(dump, dumpLocked, noLeaks, time(size, () -> diagnostics.leaks().size()));
    }
  }

  /** One goroutine in a hundred holds a lock, and the 99 after it wait for that. */
  private static double dumpLocked(int size) throws InterruptedException {
    try (Scheduler scheduler = Scheduler.builder().build()) {
      Diagnostics diagnostics = Diagnostics.of(scheduler);
      scheduler.run(
          () -> {
            for (int first = 0; first < size; first += PER_LOCK) {
              queueAtALock(first);
            }
          });
      while (diagnostics.stats().idleProcs() < scheduler.maxProcs()) {
        Thread.sleep(10);
      }
      check(size, diagnostics.stats().goroutines(State.WAITING));
      System.gc();
      return time(
          size / PER_LOCK,
          () -> diagnostics.groupedDump().lines().filter(line -> line.contains("held by")).count());
    }
  }

  private static void queueAtALock(int first) {
    var lock = new ReentrantLock();
    Go.spawn(
        () -> {
          lock.lockInterruptibly();
          for (int i = 1; i < PER_LOCK; i++) {
            Go.withLabel("request", "r" + (first + i), () -> Go.spawn(lock::lockInterruptibly));
          }
          new CountDownLatch(1).await();
        });
  }

  private static void parkCrowd(int size, List<Chan<Integer>> held) {
    for (int i = 0; i < size; i++) {
      Chan<Integer> chan = Chan.unbuffered();
      held.add(chan);
      Go.spawn((Body) chan::receive);
    }
  }

  private static double time(long expected, LongSupplier work) {
    long began = System.nanoTime();
    check(expected, work.getAsLong());
    return (double) (System.nanoTime() - began) / 1e6;
  }
}
