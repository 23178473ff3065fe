package io.gmp.sim;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gmp.Go;
import io.gmp.Task;
import io.gmp.chan.Chan;
import io.gmp.testing.ChildProgram;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The same seed gives the same run. */
class DeterminismTest {
  private static final int SEEDS = 1000;

  @Test
  void inAnotherJvmUnderLoad() throws Exception {
    String seeds = "-Dseeds=" + SEEDS;
    ChildProgram.Result calm = ChildProgram.run(Workshop.class, seeds);
    assertEquals(0, calm.status(), calm.err());
    assertEquals(SEEDS, Set.copyOf(List.of(calm.out().split(" "))).size(), "distinct logs");
    try (var unused = new Noise(2, Thread::onSpinWait)) {
      assertEquals(
          calm,
          ChildProgram.run(
              Workshop.class,
              seeds,
              "-Dbackwards=true",
              "-XX:+UseSerialGC",
              "-XX:ActiveProcessorCount=7"));
    }
  }

  @Test
  void sideBySideWhileOutsidersContendForAMonitor() throws Exception {
    Callable<List<String>> logs =
        () -> {
          List<String> all = new ArrayList<>();
          for (int seed = 0; seed < 40; seed++) {
            all.add(Workshop.logOf(seed));
          }
          return all;
        };
    List<String> alone = logs.call();
    try (var unused = new Noise(1, DeterminismTest::holdTheSharedMonitor)) {
      List<Task<List<String>>> rivals = Stream.generate(() -> Go.async(logs)).limit(3).toList();
      for (Task<List<String>> rival : rivals) {
        assertEquals(alone, rival.await());
      }
    }
  }

  private static void holdTheSharedMonitor() {
    synchronized (Workshop.SHARED) {
      LockSupport.parkNanos(200_000);
    }
    LockSupport.parkNanos(200_000);
  }

  /** The JDK wakes a runnable thread a second time when its stack trace is taken. */
  @Test
  void whetherOrNotSomebodyTakesStackTraces() throws Exception {
    for (int seed = 0; seed < 30; seed++) {
      assertEquals(interleaving(seed, unused -> {}), interleaving(seed, Thread::getStackTrace));
    }
  }

  private static String interleaving(long seed, Consumer<Thread> look) throws Exception {
    var log = new StringBuilder();
    Simulation.run(
        seed,
        () -> {
          Thread main = Thread.currentThread();
          var chan = Chan.<Integer>unbuffered();
          Go.spawn(
              () -> {
                for (int i = 0; i < 10; i++) {
                  look.accept(main);
                  log.append('s');
                  chan.send(i);
                }
                chan.close();
              });
          chan.forEach(log::append);
        });
    return log.toString();
  }

  /** Plain threads that repeat an action until closed. */
  private static final class Noise implements AutoCloseable {
    private final List<Thread> threads = new ArrayList<>();

    Noise(int count, Runnable action) {
      Runnable loop =
          () -> {
            while (!Thread.currentThread().isInterrupted()) {
              action.run();
            }
          };
      for (int i = 0; i < count; i++) {
        threads.add(Thread.ofPlatform().daemon().start(loop));
      }
    }

    @Override
    public void close() {
      threads.forEach(Thread::interrupt);
    }
  }
}
