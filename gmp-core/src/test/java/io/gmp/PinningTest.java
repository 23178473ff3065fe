package io.gmp;

import static io.gmp.testing.ChildProgram.Result.success;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.chan.Chan;
import io.gmp.diag.Diagnostics;
import io.gmp.testing.Await;
import io.gmp.testing.ChildProgram;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnJre;
import org.junit.jupiter.api.condition.JRE;

/** More tasks than Ps wait inside {@code synchronized}, which on JDK 21 pins their carriers. */
final class PinningTest {
  private static final int PROCS = 2;
  private static final int TASKS = 50;

  /** No goroutine overruns here, so only a hand-off lets the next one start. */
  @AutoClose private final Scheduler scheduler = Schedulers.cooperative().maxProcs(PROCS).build();

  private static void inside(Object monitor, Body body) throws Exception {
    synchronized (monitor) {
      body.execute();
    }
  }

  /** Returns a task that waits, inside a monitor of its own, until all have arrived. */
  private static Body meeting(CountDownLatch absent) {
    return () ->
        inside(
            new Object(),
            () -> {
              absent.countDown();
              absent.await();
            });
  }

  private List<Goroutine> spawnAll(Body task) {
    return Stream.generate(() -> scheduler.spawn(task)).limit(TASKS).toList();
  }

  private static void joinAll(List<Goroutine> all) throws InterruptedException {
    for (Goroutine each : all) {
      each.join();
    }
  }

  @Test
  void goroutinesAllMeet() throws Exception {
    var absent = new CountDownLatch(TASKS);
    joinAll(spawnAll(meeting(absent)));
    assertEquals(0, absent.getCount());
  }

  @Test
  void gmpsOwnWaitsWorkThereAndOthersQueueForTheMonitor() throws Exception {
    Object monitor = new Object();
    Chan<Integer> turns = Chan.unbuffered();
    Body takeTurn =
        () -> {
          Go.sleep(Duration.ofNanos(100_000));
          turns.send(1);
        };
    List<Goroutine> all = spawnAll(() -> inside(monitor, takeTurn));
    all.forEach(Await::parked);
    int taken = scheduler.call(() -> turns.stream().limit(TASKS).mapToInt(turn -> turn).sum());
    assertEquals(TASKS, taken);
    joinAll(all);
  }

  @Test
  void aDumpNamesEachKindOfWait() throws Exception {
    Object held = new Object();
    Object awaited = new Object();
    Await.parked(scheduler.spawn("holder", () -> inside(held, new CountDownLatch(1)::await)));
    Await.parked(scheduler.spawn("rival", () -> inside(held, () -> {})));
    Await.parked(scheduler.spawn("waiter", () -> inside(awaited, awaited::wait)));
    String dump = Diagnostics.of(scheduler).dump();
    for (String header :
        List.of(
            "\"holder\" [LockSupport.park (CountDownLatch)",
            "\"rival\" [synchronized",
            "\"waiter\" [Object.wait")) {
      assertTrue(dump.contains(header), dump);
    }
  }

  @Test
  @EnabledOnJre(JRE.JAVA_21)
  void virtualThreadsStall() throws Exception {
    assertEquals(success("absent: " + (TASKS - PROCS)), meet("-Dadopt=false"));
  }

  @Test
  void theSameVirtualThreadsMeetOnceAdopted() throws Exception {
    assertEquals(success("absent: 0"), meet("-Dadopt=true"));
  }

  private static ChildProgram.Result meet(String flag) throws Exception {
    return ChildProgram.run(
        Meeting.class,
        flag,
        "-Dgmp.maxProcs=" + PROCS,
        "-Djdk.virtualThreadScheduler.parallelism=" + PROCS);
  }

  static final class Meeting {
    public static void main(String[] args) throws Exception {
      boolean adopt = Boolean.getBoolean("adopt");
      if (adopt) {
        Go.adoptVirtualThreads();
      }
      var absent = new CountDownLatch(TASKS);
      List<Thread> all =
          Stream.generate(() -> Thread.startVirtualThread(meeting(absent))).limit(TASKS).toList();
      if (adopt) {
        absent.await();
      } else {
        Await.until(() -> all.stream().filter(Meeting::parksItsCarrier).count() == PROCS);
      }
      System.out.println("absent: " + absent.getCount());
    }

    /** Once every carrier is parked like this, nothing is left that could wake one. */
    private static boolean parksItsCarrier(Thread thread) {
      return Stream.of(thread.getStackTrace())
          .anyMatch(frame -> frame.getMethodName().equals("parkOnCarrierThread"));
    }
  }
}
