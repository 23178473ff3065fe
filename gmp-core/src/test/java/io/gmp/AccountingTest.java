package io.gmp;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.chan.Chan;
import io.gmp.internal.jdk.VirtualThreads;
import io.gmp.testing.Await;
import io.gmp.testing.ChildProgram;
import io.gmp.testing.Hogs;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@link Goroutine#runningTime}. Every bound follows from clock readings of the test's own. */
class AccountingTest {
  private static final Duration WORK = Duration.ofMillis(5);

  private final Scheduler scheduler =
      Scheduler.builder().maxProcs(1).timeSlice(Duration.ZERO).accounting(true).build();

  @AfterEach
  void close() {
    scheduler.close();
  }

  private static void work() {
    for (long end = System.nanoTime() + WORK.toNanos(); System.nanoTime() < end; ) {
      Thread.onSpinWait();
    }
  }

  private static void assertAtLeast(Duration least, Duration actual) {
    assertTrue(actual.compareTo(least) >= 0, actual + " is less than " + least);
  }

  @Test
  void eachIsChargedItsOwnStretchesAndNoMore() throws Exception {
    long began = System.nanoTime();
    List<Goroutine> all = new ArrayList<>();
    Body twice =
        () -> {
          work();
          Go.gosched();
          work();
        };
    scheduler.run(
        () -> {
          for (int i = 0; i < 3; i++) {
            all.add(Go.spawn(twice));
            all.add(
                Go.spawn(
                    () -> {
                      work();
                      work();
                    })); // Runs on its predecessor's stack.
            assertEquals(Duration.ZERO, all.getLast().runningTime());
          }
        });
    Duration sum = Duration.ZERO;
    for (Goroutine each : all) {
      each.join();
      assertAtLeast(WORK.multipliedBy(2), each.runningTime());
      sum = sum.plus(each.runningTime());
    }
    assertAtLeast(sum, Duration.ofNanos(System.nanoTime() - began));
  }

  @Test
  void aStretchInProgressCountsAndAnEndedGoroutineStays() throws Exception {
    try (Hogs hogs = new Hogs()) {
      Goroutine hog = scheduler.spawn(hogs::spin);
      Await.until(() -> hog.runningTime().compareTo(WORK) > 0);
      hogs.stop();
      hog.join();
      assertEquals(hog.runningTime(), hog.runningTime());
    }
  }

  enum Wait {
    PARKED,
    ANNOUNCED,
    ANNOUNCED_AND_PINNED,
    UNANNOUNCED,
    LOCKED_TO_THREAD;

    void until(Semaphore jdk, Chan<Integer> gmp) throws InterruptedException {
      switch (this) {
        case PARKED -> gmp.receive();
        case ANNOUNCED -> Go.blocking(gmp::receive);
        case ANNOUNCED_AND_PINNED -> Go.blocking(() -> blockThread(jdk));
        case UNANNOUNCED -> blockThread(jdk);
        case LOCKED_TO_THREAD -> {
          Go.lockOSThread();
          gmp.receive();
          Go.unlockOSThread();
        }
      }
    }

    private static boolean blockThread(Semaphore jdk) {
      VirtualThreads.pin();
      jdk.acquireUninterruptibly();
      VirtualThreads.unpin();
      return true;
    }
  }

  @ParameterizedTest
  @EnumSource
  void aWaitIsNotCharged(Wait wait) throws Exception {
    var jdk = new Semaphore(0);
    Chan<Integer> gmp = Chan.buffered(1);
    var started = new Semaphore(0);
    Goroutine waiter =
        scheduler.spawn(
            () -> {
              started.release();
              wait.until(jdk, gmp);
              Go.checkpoint();
              work();
            });
    started.acquire();
    scheduler.run(() -> {}); // The only P has left the waiter.
    Duration before = waiter.runningTime();
    Thread.sleep(50);
    assertEquals(before, waiter.runningTime());
    long woken = System.nanoTime();
    jdk.release();
    gmp.send(1);
    waiter.join();
    assertAtLeast(before.plus(WORK), waiter.runningTime());
    assertAtLeast(waiter.runningTime(), before.plusNanos(System.nanoTime() - woken));
  }

  @Test
  void itIsRefusedUntilTurnedOnAndCountsFromThen() throws Exception {
    try (Scheduler plain = Scheduler.builder().build()) {
      Chan<Integer> go = Chan.buffered(1);
      Goroutine early =
          plain.spawn(
              () -> {
                go.receive();
                work();
              });
      Await.parked(early);
      String message = assertThrows(IllegalStateException.class, early::runningTime).getMessage();
      assertTrue(message.contains("accounting(true)"), message);
      plain.engine.accounting().turnOn();
      assertEquals(Duration.ZERO, early.runningTime());
      go.send(1);
      early.join();
      assertAtLeast(WORK, early.runningTime());
    }
  }

  static final class Program {
    public static void main(String[] args) throws InterruptedException {
      Goroutine worker = Go.spawn(AccountingTest::work);
      worker.join();
      System.out.println(worker.runningTime().compareTo(WORK) >= 0);
    }
  }

  @Test
  void thePropertyTurnsItOn() throws Exception {
    assertEquals(
        ChildProgram.Result.success("true"),
        ChildProgram.run(Program.class, "-Dgmp.debug=accounting=1"));
  }
}
