package io.gmp.diag;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.HotSpotDiagnosticMXBean;
import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Goroutine.State;
import io.gmp.Scheduler;
import io.gmp.chan.Chan;
import io.gmp.chan.Select;
import io.gmp.context.Context;
import io.gmp.sync.Mutex;
import io.gmp.sync.WaitGroup;
import io.gmp.testing.Await;
import io.gmp.testing.ChildProgram;
import io.gmp.testing.ChildProgram.Result;
import io.gmp.testing.Hogs;
import io.gmp.time.Time;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LeaksTest {
  private static final Duration DAY = Duration.ofDays(1);

  private final Scheduler scheduler = Scheduler.builder().maxProcs(2).build();
  private final Diagnostics diagnostics = Diagnostics.of(scheduler);

  /** Would hang if a proven leak still counted, or a survivor had not been listed again. */
  @AfterEach
  void close() {
    scheduler.close();
  }

  /** Drops the handle, through which the goroutine could be cancelled. */
  private void spawn(String name, Body body) {
    scheduler.spawn(name, body);
  }

  private void awaitAllParked(int count) {
    Await.until(
        () -> {
          Stats stats = diagnostics.stats();
          return stats.idleProcs() == stats.maxProcs()
              && stats.goroutines() == count
              && stats.goroutines(State.WAITING) == count;
        });
  }

  private List<String> leakedNames() {
    return diagnostics.leaks().stream().map(GoroutineInfo::name).sorted().toList();
  }

  private static void fetchWithTimeout() throws InterruptedException {
    Chan<String> reply = Chan.unbuffered();
    Chan<Void> timedOut = Chan.unbuffered();
    Go.spawn(
        "sender",
        () -> {
          timedOut.receive();
          reply.send("late");
        });
    var unused = reply.tryReceive(Duration.ofMillis(1));
    timedOut.close();
  }

  @Test
  void aSenderWhoseReceiverTimedOut() throws InterruptedException {
    scheduler.run(LeaksTest::fetchWithTimeout);
    awaitAllParked(1);
    GoroutineInfo leak = diagnostics.leaks().getFirst();
    assertEquals(
        List.of("sender", State.WAITING, "chan send", 1L, "lambda$fetchWithTimeout$0"),
        List.of(
            leak.name(),
            leak.state(),
            leak.waitReason(),
            leak.parentId(),
            leak.stackTrace().getLast().getMethodName()));
  }

  @Test
  void everyKindOfGmpWaitCanBeProven() {
    spawn("receiver", () -> Chan.unbuffered().receive());
    spawn("context", () -> Context.background().withCancel().done().receive());
    spawn("empty select", () -> new Select().await());
    spawn(
        "select",
        () -> {
          Select select = new Select();
          select.receive(Chan.unbuffered());
          select.receive(Chan.unbuffered());
          var unused = select.await(Duration.ofMillis(1)); // Its timer must leave nothing behind.
          select.await();
        });
    spawn(
        "mutex",
        () -> {
          Mutex mutex = new Mutex();
          while (true) {
            mutex.lockInterruptibly();
          }
        });
    spawn(
        "group",
        () -> {
          WaitGroup group = new WaitGroup();
          group.add(1);
          group.await();
        });
    spawn("joiner", () -> Go.spawn("joined", () -> Chan.unbuffered().send(1)).join());
    Await.until(() -> diagnostics.stats().procs().stream().allMatch(proc -> proc.timers() == 0));
    awaitAllParked(8);
    Await.until(() -> diagnostics.leaks().size() == 8);
    assertEquals(
        List.of(
            "context", "empty select", "group", "joined", "joiner", "mutex", "receiver", "select"),
        leakedNames());
  }

  @Test
  void whateverCouldStillWakeIsSparedAndCanBeCancelled() throws Exception {
    AtomicInteger unwound = new AtomicInteger();
    Chan<Integer> held = Chan.unbuffered();
    ExecutorService executor = scheduler.newExecutor();
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Scheduler other = Scheduler.builder().build()) {
      List<Body> waits =
          List.of(
              held::receive,
              () -> Go.sleep(DAY),
              () -> Thread.sleep(DAY),
              () -> Time.after(DAY).receive(),
              () -> Chan.unbuffered().tryReceive(DAY),
              () -> Context.background().withTimeout(DAY).done().receive(),
              server::accept,
              () -> new CountDownLatch(1).await(),
              () -> awaitRelay(scheduler, held),
              () -> awaitRelay(other, held));
      for (Body wait : waits) {
        spawn("", () -> unwind(wait, unwound));
      }
      Body forEver = () -> unwind(() -> Chan.unbuffered().receive(), unwound);
      Goroutine handle = scheduler.spawn(forEver);
      Thread thread = scheduler.threadFactory().newThread(forEver);
      thread.start();
      executor.execute(forEver);
      awaitAllParked(waits.size() + 4);
      assertEquals(List.of(), diagnostics.leaks());
      assertEquals(waits.size() + 4, diagnostics.goroutines().size());
      scheduler.close();
      assertEquals(waits.size() + 3, unwound.get());
      assertEquals(State.DEAD, handle.state());
      thread.join();
      executor.close();
    }
  }

  private static void awaitRelay(Scheduler where, Chan<Integer> source)
      throws InterruptedException {
    Chan<Integer> relayed = Chan.unbuffered();
    where.spawn(() -> relayed.send(source.receive()));
    relayed.receive();
  }

  private static void unwind(Body wait, AtomicInteger count) throws Exception {
    try {
      wait.execute();
    } finally {
      count.incrementAndGet();
    }
  }

  @Test
  void aGoroutineThatAFinalizerWakesIsNoLeak() throws InterruptedException {
    CountDownLatch woken = new CountDownLatch(1);
    spawn(
        "",
        () -> {
          Closer closer = new Closer();
          try {
            closer.chan.receive();
          } finally {
            Reference.reachabilityFence(closer);
          }
          woken.countDown();
        });
    awaitAllParked(1);
    assertEquals(List.of(), diagnostics.leaks());
    woken.await();
  }

  private static final class Closer {
    final Chan<Integer> chan = Chan.unbuffered();

    @Override
    @SuppressWarnings({"removal", "Finalize"})
    protected void finalize() {
      chan.close();
    }
  }

  @Test
  void aProvenLeakNeverUnwindsAndStaysOnRecord() {
    AtomicInteger unwound = new AtomicInteger();
    spawn("first", () -> unwind(() -> Chan.unbuffered().receive(), unwound));
    awaitAllParked(1);
    List<GoroutineInfo> first = diagnostics.leaks();
    assertEquals(1, first.size());
    assertEquals(first, diagnostics.leaks());
    assertEquals(0, scheduler.numGoroutine());
    assertEquals(List.of(), diagnostics.goroutines());
    spawn("second", () -> Chan.unbuffered().send(1));
    awaitAllParked(1);
    assertEquals(List.of("first", "second"), leakedNames());
    assertEquals(2, diagnostics.stats().leaked());
    scheduler.close();
    assertEquals(0, unwound.get());
    assertTrue(diagnostics.dump().startsWith("goroutine 1 \"first\" [chan receive (leaked)"));
    assertTrue(Diagnostics.of(scheduler).groupedDump().contains("\"second\" [chan send (leaked)"));
  }

  @Test
  void survivorsAreBackInTheJdksThreadDump(@TempDir Path directory) throws Exception {
    Goroutine held = scheduler.spawn("survivor", () -> Chan.unbuffered().receive());
    awaitAllParked(1);
    assertEquals(List.of(), diagnostics.leaks());
    Path file = directory.resolve("threads");
    ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
        .dumpThreads(file.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
    assertTrue(Files.readString(file).contains("\"survivor\""));
    held.cancel();
  }

  @Test
  void goroutinesStolenFromAPThatNeverRestsAreFoundToo() {
    try (Hogs hogs = new Hogs()) {
      spawn(
          "",
          () -> {
            for (int i = 0; i < 200; i++) {
              Go.spawn(() -> Chan.unbuffered().receive());
            }
            hogs.repeat(() -> {});
          });
      Await.until(() -> diagnostics.leaks().size() == 200);
      assertFalse(hogs.stopped());
    }
  }

  @Test
  void startingACpuProfileHidesNoLeak() throws Exception {
    assertEquals(Result.success("[profiler]"), ChildProgram.run(Profiled.class));
  }

  /** A hand-off between two recordings loads an event class, which the second must redefine. */
  static final class Profiled {
    public static void main(String[] args) throws Exception {
      Go.scheduler().maxProcs(1);
      Diagnostics diagnostics = Diagnostics.of(Go.scheduler());
      diagnostics.cpuProfile().close();
      Go.spawn(
              () -> {
                Go.spawn(() -> {});
                Go.blocking(() -> true);
              })
          .join();
      AtomicBoolean profiled = new AtomicBoolean();
      Go.spawn(
          "profiler",
          () -> {
            diagnostics.cpuProfile().close();
            profiled.set(true);
            Chan.unbuffered().receive();
          });
      Await.until(() -> profiled.get() && diagnostics.stats().goroutines(State.WAITING) == 1);
      Await.until(() -> diagnostics.stats().idleProcs() == Go.scheduler().maxProcs());
      System.out.println(diagnostics.leaks().stream().map(GoroutineInfo::name).toList());
    }
  }

  @Test
  void itSaysSoWhenTheCollectorDidNotRun() throws Exception {
    Result result = ChildProgram.run(Busy.class, "-XX:+DisableExplicitGC");
    assertEquals(1, result.status());
    assertTrue(result.err().contains("IllegalStateException: cannot check for leaks: the GC did"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"G1", "Z", "Parallel", "Serial"})
  void aBusyProgramsLeaksAreFoundAndNothingElse(String collector) throws Exception {
    assertEquals(
        Result.success("1500 leaks, 0 others, 0 lost, 0 left"),
        ChildProgram.run(Busy.class, "-XX:+Use" + collector + "GC", "-Xmx256m"));
  }

  /** Leaks among goroutines that park, wake and end, on channels that nobody outside holds. */
  static final class Busy {
    private static final int ROUNDS = 5;
    private static final int LEAKS_A_ROUND = 300;
    private static final AtomicBoolean STOP = new AtomicBoolean();
    private static final AtomicLong OUTSTANDING = new AtomicLong();

    public static void main(String[] args) throws InterruptedException {
      // Fresh threads, so that a stack which wakes during a check also ends and becomes garbage.
      Scheduler scheduler = Scheduler.builder().maxProcs(2).freshThreads(true).build();
      Diagnostics diagnostics = Diagnostics.of(scheduler);
      WaitGroup workers = new WaitGroup();
      scheduler.run(
          () -> {
            for (int i = 0; i < 50; i++) {
              workers.spawn(Busy::work);
            }
          });
      for (int round = 1; round <= ROUNDS; round++) {
        scheduler.run(Busy::leak);
        int expected = round * LEAKS_A_ROUND;
        Await.until(() -> diagnostics.leaks().size() >= expected);
      }
      STOP.set(true);
      List<GoroutineInfo> leaks = diagnostics.leaks();
      long others = leaks.stream().filter(leak -> !leak.name().equals("leak")).count();
      if (others == 0) {
        workers.await();
      }
      System.out.printf(
          "%d leaks, %d others, %d lost, %d left%n",
          leaks.size(), others, OUTSTANDING.get(), scheduler.numGoroutine());
      scheduler.close();
    }

    private static void leak() {
      for (int i = 0; i < LEAKS_A_ROUND; i++) {
        Go.spawn("leak", () -> Chan.unbuffered().receive());
      }
    }

    private static void work() throws InterruptedException {
      while (!STOP.get()) {
        Chan<Integer> chan = Chan.unbuffered();
        OUTSTANDING.incrementAndGet();
        Goroutine child = Go.spawn(() -> OUTSTANDING.addAndGet(chan.receive()));
        Go.sleep(Duration.ofMillis(1));
        chan.send(-1);
        child.join();
      }
    }
  }
}
