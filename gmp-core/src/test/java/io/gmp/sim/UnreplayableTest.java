package io.gmp.sim;

import static io.gmp.sim.Failing.report;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.chan.Chan;
import io.gmp.context.Context;
import io.gmp.context.DeadlineExceededException;
import io.gmp.testing.Await;
import io.gmp.testing.ChildProgram;
import io.gmp.time.Time;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;

/** Whatever would break a replay is reported by name. */
class UnreplayableTest {
  @Test
  void aRealSleep() {
    report(() -> Thread.sleep(ofHours(1)), "cannot be replayed", "Thread.sleep", "Go.sleep");
  }

  /** It is over before the simulation can look, or nearly. */
  @Test
  void theShortestRealSleep() {
    for (int i = 0; i < 50; i++) {
      report(() -> LockSupport.parkNanos(1), "timed JDK wait, LockSupport.parkNanos");
    }
  }

  @Test
  void aTimedJdkWait() {
    report(
        () -> new CountDownLatch(1).await(1, TimeUnit.HOURS),
        "timed JDK wait, CountDownLatch.await",
        "UnreplayableTest.java:");
  }

  @Test
  void aRealSocket() throws Exception {
    report(
        () -> {
          try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            server.accept().close();
          }
        },
        "real socket in ServerSocket.accept");
  }

  @Test
  @EnabledForJreRange(min = JRE.JAVA_25, disabledReason = "monitors pin")
  void objectWait() {
    report(
        () -> {
          Object monitor = new Object();
          synchronized (monitor) {
            while (true) {
              monitor.wait();
            }
          }
        },
        "Object.wait");
  }

  @Test
  @EnabledForJreRange(min = JRE.JAVA_25, disabledReason = "monitors pin")
  void aMonitorWhoseHolderIsBlocked() throws Exception {
    var monitor = new Object();
    Body sleepInside =
        () -> {
          synchronized (monitor) {
            Go.sleep(ofSeconds(1));
          }
        };
    report(
        () -> {
          Go.spawn(sleepInside);
          Go.spawn(sleepInside);
          sleepInside.execute();
        },
        "synchronized on a java.lang.Object, a contended monitor");
    Simulation.run(sleepInside); // The failed runs have left the monitor free.
  }

  @Test
  @EnabledForJreRange(min = JRE.JAVA_25, disabledReason = "monitors pin")
  void monitorsTakenInOppositeOrders() {
    report(
        () -> {
          Object first = new Object();
          Object second = new Object();
          Go.spawn(() -> nest(first, second));
          nest(second, first);
        },
        "deadlock",
        "contended monitor");
  }

  private static void nest(Object outer, Object inner) {
    synchronized (outer) {
      Go.checkpoint();
      synchronized (inner) {
        Go.checkpoint();
      }
    }
  }

  @Test
  void aWakeUpFromAnOutsideThread() {
    report(
        () -> {
          var chan = Chan.<String>unbuffered();
          Goroutine receiver = Go.spawn(chan::receive);
          Simulation.settle();
          Thread stranger = Thread.ofPlatform().name("stranger").start(chan::close);
          while (stranger.isAlive()) {
            Thread.onSpinWait();
          }
          receiver.join();
        },
        "goroutine 2 had a wake-up from an outside thread \"stranger\"");
  }

  /** On a slow machine the deadlock is reported first, and that speaks of outside threads too. */
  @Test
  void aWaitThatOnlyAnOutsideThreadCanEnd() {
    report(
        () -> {
          var reply = new CompletableFuture<String>();
          Thread main = Thread.currentThread();
          Thread.ofPlatform()
              .start(
                  () -> {
                    Await.until(() -> main.getState() == Thread.State.WAITING || !main.isAlive());
                    reply.complete("late");
                  });
          reply.get();
        },
        "outside thread");
  }

  @Test
  void aSpawnFromAnOutsideThread() {
    report(
        () -> {
          Scheduler scheduler = Go.scheduler();
          Thread stranger = Thread.ofPlatform().start(() -> scheduler.spawn(() -> {}));
          while (stranger.isAlive()) {
            Thread.onSpinWait();
          }
        },
        "an outside thread has spawned");
  }

  @Test
  void aFuturesTimeoutThatVirtualTimePasses() throws Exception {
    report(() -> answerAfter(ofHours(2)), "cannot be replayed", "completeOnTimeout");
    Simulation.explore(20, () -> answerAfter(Duration.ofMinutes(30)));
  }

  private static void answerAfter(Duration delay) throws Exception {
    var answer = new CompletableFuture<String>().completeOnTimeout("late", 1, TimeUnit.HOURS);
    try {
      Time.afterFunc(delay, () -> answer.complete("answer"));
      answer.get();
      Go.sleep(ofHours(3));
    } finally {
      answer.cancel(false);
    }
  }

  /** A stack of more than half a G1 region cannot unmount. */
  @Test
  void aWaitUnderADeepStackWorksAloneAndIsNamedOtherwise() throws Exception {
    assertEquals(
        ChildProgram.Result.success("PT1H named"),
        ChildProgram.run(DeepWaits.class, "-XX:+UseG1GC", "-XX:G1HeapRegionSize=1m"));
  }

  static final class DeepWaits {
    private static void descend(int frames, Body wait) throws Exception {
      if (frames == 0) {
        wait.execute();
      } else {
        descend(frames - 1, wait);
      }
    }

    public static void main(String[] args) throws Exception {
      Simulation.run(
          () -> {
            descend(50_000, () -> Go.sleep(ofHours(1)));
            System.out.println(Duration.ofNanos(Time.nanoTime()));
          });
      report(() -> descend(50_000, () -> Go.spawn(() -> Go.sleep(ofHours(1))).join()), "too deep");
      System.out.println("named");
    }
  }

  @Test
  void aContextsErrorCarriesTheReportAndItsDeadlineUsesNoThread() {
    Body timesOut =
        () -> Context.background().withTimeout(ofHours(1)).run(() -> Go.sleep(ofHours(2)));
    var thrown = assertThrows(DeadlineExceededException.class, () -> Simulation.run(timesOut));
    Failing.assertHas(Failing.attachedTo(thrown), "Failed with seed");
  }
}
