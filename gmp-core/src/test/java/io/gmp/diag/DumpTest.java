package io.gmp.diag;

import static java.util.concurrent.TimeUnit.DAYS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertLinesMatch;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Goroutine.State;
import io.gmp.Scheduler;
import io.gmp.chan.Chan;
import io.gmp.chan.Select;
import io.gmp.context.Context;
import io.gmp.internal.sched.OsProbe;
import io.gmp.sync.ErrGroup;
import io.gmp.sync.Mutex;
import io.gmp.sync.WaitGroup;
import io.gmp.testing.Await;
import io.gmp.testing.Hogs;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class DumpTest {
  private static final Duration DAY = Duration.ofDays(1);

  private final Scheduler scheduler = Scheduler.builder().maxProcs(2).build();
  private final Diagnostics diagnostics = Diagnostics.of(scheduler);
  private final Chan<Integer> never = Chan.unbuffered();

  @AfterEach
  void close() {
    scheduler.close();
  }

  private void receive() throws InterruptedException {
    never.receive();
  }

  private Goroutine parked(String name, Body body) {
    Goroutine goroutine = scheduler.spawn(name, body);
    Await.until(() -> goroutine.state() == State.WAITING && diagnostics.stats().idleProcs() == 2);
    return goroutine;
  }

  private GoroutineInfo infoOf(Goroutine goroutine) {
    return diagnostics.goroutines().stream()
        .filter(info -> info.id() == goroutine.id())
        .findFirst()
        .orElseThrow();
  }

  @Test
  void aParagraphHasGosLayoutAndOnlyTheUsersFrames() throws InterruptedException {
    Goroutine child = scheduler.call(() -> Go.spawn("worker", this::receive));
    Await.until(() -> child.state() == State.WAITING && diagnostics.stats().idleProcs() == 2);
    assertLinesMatch(
        List.of(
            "goroutine " + child.id() + " \"worker\" \\[chan receive(, \\d+ seconds)?]:",
            "io.gmp.chan.Chan.receive(...)",
            "\tChan.java:\\d+",
            "io.gmp.diag.DumpTest.receive(...)",
            "\tDumpTest.java:\\d+",
            "created by io.gmp.diag.DumpTest in goroutine 1",
            "on thread #\\d+"),
        diagnostics.dump().lines().toList());
    GoroutineInfo info = infoOf(child);
    assertEquals(
        List.of("worker", State.WAITING, "chan receive", 1L, DumpTest.class.getName()),
        List.of(info.name(), info.state(), info.waitReason(), info.parentId(), info.createdBy()));
  }

  @Test
  void aDumpShowsTheNameAndIdThatLogsPrintAndTheUsersClass() {
    Body task =
        () -> {
          Thread.currentThread().setName("renamed");
          receive();
        };
    Thread thread = scheduler.threadFactory().newThread(task);
    thread.start();
    scheduler.spawn(() -> ErrGroup.of(Context.background()).spawn(task));
    scheduler.spawn(new FutureTask<>(task, 1));
    Await.until(
        () -> diagnostics.stats().goroutines(State.WAITING) == 3 && scheduler.numGoroutine() == 3);
    for (GoroutineInfo info : diagnostics.goroutines()) {
      assertEquals("renamed", info.name());
      assertEquals(DumpTest.class.getName(), info.createdBy());
    }
    assertTrue(diagnostics.dump().contains("\non thread #" + thread.threadId() + "\n"));
  }

  @Test
  void labelsStayOnOneLineAndDoNotSplitAGroup() throws InterruptedException {
    for (int i = 0; i < 8; i++) {
      Go.withLabel("k", i < 2 ? "x\"\n\ngoroutine 9" : "v" + i, () -> parked("", this::receive));
    }
    String labels = "labels {\"k\": \"x\\\"\\n\\ngoroutine 9\"}\n";
    assertTrue(diagnostics.dump().contains("\n" + labels), diagnostics::dump);
    String grouped = diagnostics.groupedDump();
    assertTrue(grouped.startsWith("8 goroutines ["), grouped);
    assertTrue(grouped.contains("\n2 with " + labels + "1 with "), grouped);
    assertTrue(grouped.endsWith("\n...2 more sets of labels...\n"), grouped);
  }

  @Test
  void everyWaitHasItsReason() throws Exception {
    Mutex mutex = new Mutex();
    mutex.lock();
    WaitGroup group = new WaitGroup();
    group.add(1);
    Object monitor = new Object();
    Object held = new Object();
    Goroutine other = parked("", this::receive);
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Map<String, Body> waits = new LinkedHashMap<>();
      waits.put("chan send", () -> Chan.unbuffered().send(1));
      waits.put("select (no cases)", () -> new Select().await());
      waits.put("sleep", () -> Go.sleep(DAY));
      waits.put("sleep/JDK", () -> Thread.sleep(DAY));
      waits.put("sync.Mutex.Lock", mutex::lockInterruptibly);
      waits.put("sync.WaitGroup.Wait", group::await);
      waits.put("join", other::join);
      waits.put("IO wait", server::accept);
      waits.put("LockSupport.park", new CountDownLatch(1)::await);
      waits.put("Object.wait", () -> waitOn(monitor));
      waits.put("synchronized", () -> waitOn(held));
      synchronized (held) {
        waits.forEach(
            (name, body) ->
                assertEquals(name.replace("/JDK", ""), infoOf(parked(name, body)).waitReason()));
      }
      scheduler.close();
    }
  }

  private static void waitOn(Object monitor) throws InterruptedException {
    synchronized (monitor) {
      while (true) {
        monitor.wait();
      }
    }
  }

  @Test
  void theWaitTimeCountsFromTheLatestPark() throws InterruptedException {
    Goroutine goroutine =
        parked(
            "",
            () -> {
              receive();
              receive();
            });
    Await.until(() -> infoOf(goroutine).waitTime().toMillis() >= 700);
    long before = System.nanoTime();
    never.send(1);
    Await.parked(goroutine);
    Duration reported = infoOf(goroutine).waitTime();
    long error = reported.minusNanos(System.nanoTime() - before).toMillis();
    assertTrue(error < 500, () -> "reported " + reported);
  }

  @Test
  void theCallerComesFirst() throws InterruptedException {
    parked("", this::receive);
    String dump = scheduler.call(diagnostics::dump);
    assertTrue(dump.startsWith("goroutine 2 [running"), dump);
    assertTrue(dump.contains("\n\ngoroutine 1 [chan receive"), dump);
  }

  @Test
  void aWedgedSchedulerShowsItsHogAndEveryGoroutineThatHasNotStarted() {
    try (Scheduler wedged = Scheduler.builder().maxProcs(1).timeSlice(Duration.ZERO).build();
        Hogs hogs = new Hogs()) {
      Body nothing = () -> {}; // Linking it could block the hog, which would then lose its P.
      wedged.spawn(
          "hog",
          () -> {
            OsProbe.hideCurrentThread();
            for (int i = 0; i < 1000; i++) { // Runnext, the ring and its overflow.
              Go.spawn(nothing);
            }
            hogs.spin();
          });
      hogs.awaitStarted(1);
      wedged.spawn("outsider", () -> {});
      Diagnostics view = Diagnostics.of(wedged);
      assertEquals(1002, view.goroutines().size());
      String dump = view.dump();
      assertTrue(dump.startsWith("goroutine 1 \"hog\" [running]:\n"), dump);
      assertTrue(dump.contains("Hogs.spin(...)"), dump);
      assertTrue(dump.contains("goroutine 2 \"outsider\" [runnable, not started]:\ncreated by"));
      assertTrue(view.groupedDump().startsWith("1001 goroutines [runnable, not started]: 2 "));
    }
  }

  private void awaitDump(String pattern) {
    Await.until(() -> diagnostics.dump().lines().anyMatch(line -> line.matches(pattern)));
  }

  @Test
  void overrunningGoroutinesAreMarked() {
    try (Hogs hogs = new Hogs()) {
      for (int i = 0; i < 3; i++) {
        scheduler.spawn("hog", hogs::spin);
      }
      awaitDump("goroutine \\d \"hog\" \\[running(, \\d+ seconds)?, overrun]:");
    }
  }

  @Test
  void blockedLockedAndPinnedGoroutinesAreMarked() {
    scheduler.spawn("blocked", () -> Go.blocking(() -> new CountDownLatch(1).await(1, DAYS)));
    scheduler.spawn(
        "locked",
        () -> {
          Go.lockOSThread();
          receive();
        });
    scheduler.spawn("pinned", Initialiser::load);
    awaitDump(".*\"blocked\" \\[syscall.*]:");
    awaitDump(".*\"locked\" \\[chan receive.*, locked to thread]:");
    awaitDump(".*\"pinned\" \\[chan receive.*, pinned]:");
    Initialiser.RELEASE.close();
  }

  private static final class Initialiser {
    static final Chan<Integer> RELEASE = Chan.unbuffered();

    static void load() {
      var unused = new Waits();
    }

    private static final class Waits {
      static {
        RELEASE.forEach(unused -> {});
      }
    }
  }

  @Test
  void aNameCannotForgeALine() {
    parked("a\"]:\n\ngoroutine 9 <b>\u001b", this::receive);
    String quoted = "1 \"a\\\"]:\\n\\ngoroutine 9 <b>\\u001b\"";
    assertTrue(diagnostics.dump().startsWith("goroutine " + quoted + " [chan receive"));
    parked("", this::receive);
    assertTrue(
        diagnostics.groupedDump().lines().findFirst().orElseThrow().endsWith(quoted + ", 2"));
  }

  @Test
  void aDeepStackKeepsFiftyFramesAtEachEnd() {
    parked("", () -> descend(300));
    List<String> lines = diagnostics.dump().lines().toList();
    assertEquals("...203 frames elided...", lines.get(101));
    assertEquals(204, lines.size());
  }

  private void descend(int depth) throws InterruptedException {
    if (depth == 0) {
      never.receive();
    } else {
      descend(depth - 1);
    }
  }

  @Test
  void aGroupedDumpFoldsIdenticalStacksLargestFirst() {
    parked("", () -> Go.sleep(DAY));
    for (int i = 0; i < 7; i++) {
      parked("", this::receive);
    }
    assertLinesMatch(
        List.of(
            "7 goroutines \\[chan receive.*]: 2, 3, 4, 5, 6, \\.\\.\\.",
            ">> 4 >>",
            "created by io.gmp.diag.DumpTest",
            "",
            "goroutine 1 \\[sleep.*]:",
            ">> frames >>"),
        diagnostics.groupedDump().lines().toList());
  }

  @Test
  void dumpingABusySchedulerLosesNoWakeUpAndListsNobodyTwice() throws InterruptedException {
    AtomicBoolean stop = new AtomicBoolean();
    AtomicLong received = new AtomicLong();
    AtomicLong sent = new AtomicLong();
    WaitGroup all = new WaitGroup();
    for (int pair = 0; pair < 8; pair++) {
      Chan<Integer> chan = Chan.unbuffered();
      scheduler.run(
          () -> {
            all.spawn(() -> chan.forEach(unused -> received.incrementAndGet()));
            all.spawn(
                () -> {
                  for (; !stop.get(); sent.incrementAndGet()) {
                    chan.send(1);
                    Go.spawn(Go::gosched).join();
                  }
                  chan.close();
                });
          });
    }
    for (int i = 0; i < 200; i++) {
      List<Long> ids = diagnostics.goroutines().stream().map(GoroutineInfo::id).toList();
      assertTrue(ids.size() >= 8, ids::toString);
      assertEquals(ids.stream().distinct().sorted().toList(), ids);
    }
    stop.set(true);
    all.await();
    assertEquals(sent.get(), received.get());
    assertFalse(diagnostics.dump().contains("chan"));
  }

  @Test
  void aClosedSchedulerHasAnEmptyDump() {
    parked("", this::receive);
    scheduler.close();
    assertEquals("", diagnostics.dump() + diagnostics.groupedDump());
    assertEquals(List.of(), diagnostics.leaks());
  }
}
