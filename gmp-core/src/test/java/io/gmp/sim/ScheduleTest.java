package io.gmp.sim;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Parallel;
import io.gmp.Task;
import io.gmp.chan.Chan;
import io.gmp.chan.Select;
import io.gmp.sync.WaitGroup;
import io.gmp.time.Time;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** What the seed decides. Each test collects the outcomes of many seeds, and expects them all. */
class ScheduleTest {
  private static final Set<String> ORDERS = Set.of("abc", "acb", "bac", "bca", "cab", "cba");

  private interface Script {
    void write(StringBuilder log) throws Exception;
  }

  private static Set<String> outcomes(int seeds, Script script) throws Exception {
    Set<String> outcomes = new TreeSet<>();
    Simulation.explore(
        seeds,
        () -> {
          var log = new StringBuilder();
          script.write(log);
          Simulation.settle();
          outcomes.add(log.toString());
        });
    return outcomes;
  }

  @Test
  void goroutinesStartInEveryOrder() throws Exception {
    assertEquals(
        ORDERS,
        outcomes(200, log -> "abc".chars().forEach(c -> Go.spawn(() -> log.append((char) c)))));
  }

  @Test
  void everyReadyCaseCanWin() throws Exception {
    Script drain =
        log -> {
          var select = new Select();
          List<Select.ReceiveCase<String>> cases = new ArrayList<>();
          for (String name : List.of("a", "b", "c")) {
            var chan = Chan.<String>buffered(1);
            chan.send(name);
            cases.add(select.receive(chan));
          }
          for (int i = 0; i < 3; i++) {
            log.append(cases.get(cases.indexOf(select.await())).value());
          }
        };
    assertEquals(ORDERS, outcomes(200, drain));
  }

  @Test
  void simultaneousTimersFireInEveryOrderAndRaceWithGoroutines() throws Exception {
    Script race =
        log -> {
          var select = new Select();
          var first = select.receive(Time.after(ofSeconds(1)));
          var second = select.receive(Time.after(ofSeconds(1)));
          var reply = Chan.<String>buffered(1);
          select.receive(reply);
          Time.afterFunc(ofSeconds(1), () -> reply.send("c"));
          var chosen = select.await();
          log.append(chosen == first ? "a" : chosen == second ? "b" : "c");
        };
    assertEquals(Set.of("a", "b", "c"), outcomes(200, race));
  }

  @Test
  void aSwitchCanFollowAnOperationAsWellAsPrecedeIt() throws Exception {
    Script handOver =
        log -> {
          var chan = Chan.<String>unbuffered();
          Go.spawn(() -> log.append(chan.receive()));
          Simulation.settle();
          chan.send("r");
          log.append("s");
        };
    assertEquals(Set.of("rs", "sr"), outcomes(100, handOver));
  }

  @Test
  void thePiecesOfParallelRunInEitherOrder() throws Exception {
    Script fork =
        log ->
            Parallel.invoke(
                () -> {
                  Go.checkpoint();
                  log.append("a");
                },
                () -> log.append("b"));
    assertEquals(Set.of("ab", "ba"), outcomes(100, fork));
  }

  /** A random walk would need some 2^200 seeds. */
  @Test
  void oneGoroutineCanLagFarBehindAnother() throws Exception {
    Script lag =
        log -> {
          Go.spawn(() -> log.append("slow"));
          for (int i = 0; i < 200; i++) {
            Go.checkpoint();
          }
          log.append("fast");
        };
    assertEquals(Set.of("slowfast", "fastslow"), outcomes(100, lag));
  }

  @Test
  void nobodyStarvesBehindGoroutinesThatPoll() throws Exception {
    Simulation.explore(
        100,
        () -> {
          Task<Integer> task = Go.async(() -> 1);
          Go.spawn(
              () -> {
                while (!task.isDone()) {
                  Go.gosched();
                }
              });
          while (!task.isDone()) {}
        });
  }

  @Test
  void untimedJdkWaitsWork() throws Exception {
    Simulation.explore(
        100,
        () -> {
          var queue = new ArrayBlockingQueue<Integer>(1);
          var handOff = new SynchronousQueue<Integer>();
          var sum = new CompletableFuture<Integer>();
          var pool = Executors.newFixedThreadPool(2, Go.scheduler().threadFactory());
          try {
            Future<Boolean> adder =
                pool.submit(() -> sum.complete(handOff.take() + handOff.take()));
            Go.spawn(
                () -> {
                  handOff.put(queue.take());
                  handOff.put(queue.take());
                });
            queue.put(1);
            Go.sleep(ofHours(1));
            queue.put(2);
            assertEquals(3, sum.get());
            assertTrue(adder.get());
          } finally {
            pool.shutdown(); // Its close() is a timed wait.
          }
        });
  }

  @Test
  void aBareParkWorks() throws Exception {
    Simulation.run(
        () -> {
          Thread main = Thread.currentThread();
          var woken = new AtomicBoolean();
          Time.afterFunc(
              ofHours(1),
              () -> {
                woken.set(true);
                LockSupport.unpark(main);
              });
          while (!woken.get()) {
            LockSupport.park();
          }
        });
  }

  @Test
  void theHolderOfAMonitorRunsUntilItLetsGo() throws Exception {
    Script contend =
        log -> {
          Object outer = new Object();
          Object inner = new Object();
          for (char name : "abc".toCharArray()) {
            Go.spawn(
                () -> {
                  synchronized (name == 'a' ? inner : outer) {
                    Go.checkpoint();
                    synchronized (inner) {
                      int before = log.length();
                      Go.gosched();
                      log.insert(before, name);
                    }
                    Go.checkpoint();
                  }
                });
          }
        };
    assertEquals(ORDERS, outcomes(150, contend));
  }

  @Test
  void whatWouldTakeTheThreadAwayIsAnOrdinaryCall() throws Exception {
    Simulation.explore(
        20,
        () -> {
          var chan = Chan.<Integer>unbuffered();
          Go.spawn(() -> chan.send(1));
          Go.lockOSThread();
          assertEquals(1, Go.blocking(chan::receive));
          Go.unlockOSThread();
          Go.maxProcs(8);
          assertEquals(1, Go.maxProcs());
        });
  }

  @Test
  void aCrowdLargerThanARunQueueIsNoProblem() throws Exception {
    Simulation.explore(
        3,
        () -> {
          var start = Chan.<Integer>unbuffered();
          var group = new WaitGroup();
          for (int i = 0; i < 2_000; i++) {
            group.spawn(start::receive);
          }
          Simulation.settle();
          assertEquals(2_001, Go.numGoroutine());
          start.close();
          group.await();
        });
  }

  @Test
  void theBodyInheritsAsASpawnWould() throws Exception {
    var user = new InheritableThreadLocal<String>();
    user.set("ada");
    try {
      Simulation.run(() -> assertEquals("ada", Go.async(user::get).await()));
    } finally {
      user.remove();
    }
  }
}
