package io.gmp.diag;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Goroutine.State;
import io.gmp.Lane;
import io.gmp.Scheduler;
import io.gmp.chan.Chan;
import io.gmp.testing.Await;
import io.gmp.testing.Hogs;
import io.gmp.testing.Logged;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.Stream;
import javax.management.JMX;
import javax.management.ObjectName;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Lanes in dumps, stats, the MXBean, the block profile and the leak checks. */
class LaneDiagnosticsTest {
  private static final String HERE = LaneDiagnosticsTest.class.getName();

  private final Scheduler scheduler = Scheduler.builder().name("laned").maxProcs(2).build();
  private final Diagnostics diagnostics = Diagnostics.of(scheduler);
  private final Chan<Integer> gate = Chan.unbuffered();

  @AfterEach
  void close() {
    scheduler.close();
  }

  private boolean hold() throws InterruptedException {
    gate.forEach(value -> {});
    return true;
  }

  private void awaitAllWaiting(int count) {
    Await.until(
        () -> {
          Stats stats = diagnostics.stats();
          return stats.idleProcs() == 2
              && stats.goroutines() == count
              && stats.goroutines(State.WAITING) == count;
        });
  }

  private GoroutineInfo infoOf(Goroutine goroutine) {
    return diagnostics.goroutines().stream()
        .filter(info -> info.id() == goroutine.id())
        .findAny()
        .orElseThrow();
  }

  private static void assertHas(Object text, String part) {
    assertTrue(text.toString().contains(part), text::toString);
  }

  @Test
  void aGoroutineShowsTheLaneThatItIsInNow() throws Exception {
    Lane odd = scheduler.lane("a\"\n\ngoroutine 9").build();
    Goroutine plain = scheduler.spawn(this::hold);
    Goroutine child = odd.async(() -> Go.spawn(this::hold)).await();
    Goroutine visitor = scheduler.spawn(() -> odd.call(this::hold));
    Goroutine back = scheduler.spawn(() -> assertTrue(odd.call(() -> true) && hold()));
    awaitAllWaiting(4);
    assertEquals(
        List.of("default", odd.name(), odd.name(), "default"),
        Stream.of(plain, child, visitor, back).map(each -> infoOf(each).lane()).toList());
    assertHas(infoOf(child), "\nin lane \"a\\\"\\n\\ngoroutine 9\"\n");
    assertFalse(infoOf(plain).toString().contains("in lane"));
  }

  @Test
  void lanesDoNotSplitAGroup() {
    Body body = this::hold;
    scheduler.spawn(body);
    for (int i = 0; i < 7; i++) {
      Lane lane = scheduler.lane("t" + i).build();
      for (int j = 0; j <= i; j++) {
        lane.spawn(body);
      }
    }
    awaitAllWaiting(29);
    String grouped = diagnostics.groupedDump();
    assertTrue(grouped.startsWith("29 goroutines ["), grouped);
    assertHas(grouped, "\n7 in lane \"t6\"\n6 in lane \"t5\"\n");
    assertHas(grouped, "\n3 in lane \"t2\"\n...2 more lanes...\n");
  }

  @Test
  void everyKindOfEntryShowsTheLaneThatItWaitsFor() throws Exception {
    Lane api = scheduler.lane("api").limit(1).build();
    Lane other = scheduler.lane("other").build();
    api.spawn("holder", this::hold);
    Goroutine unstarted = api.spawn("queued", () -> {});
    Goroutine caller = other.spawn(() -> api.call(() -> 1));
    api.threadFactory().newThread(() -> {}).start();
    api.newExecutor().execute(() -> {});
    var fromPlainThread = new FutureTask<>(() -> api.call(() -> 1));
    new Thread(fromPlainThread).start();
    awaitAllWaiting(6);
    List<GoroutineInfo> waiters =
        diagnostics.goroutines().stream().filter(info -> !info.name().equals("holder")).toList();
    assertEquals(5, waiters.size());
    for (GoroutineInfo info : waiters) {
      assertEquals(
          List.of("api", State.WAITING, "lane admission", HERE),
          List.of(info.lane(), info.state(), info.waitReason(), info.createdBy()));
    }
    assertHas(infoOf(unstarted), " \"queued\" [lane admission, not started]:\n");
    assertHas(infoOf(caller), "]:\nio.gmp.LaneHandle.call(...)\n");
    assertHas(diagnostics.groupedDump(), "4 goroutines [lane admission, not started]");
    assertEquals(0, diagnostics.stats().goroutines(State.RUNNABLE));
    gate.close();
    assertEquals(1, fromPlainThread.get());
  }

  @Test
  @SuppressWarnings("try")
  void aDumpMarksTheLoopThatHoldsUpACappedLaneAndThoseBehindIt() throws Exception {
    Lane batch = scheduler.lane("batch").maxProcs(1).build();
    try (Logged warning = new Logged();
        Hogs hogs = new Hogs()) {
      Goroutine woken = batch.spawn(gate::receive);
      Goroutine asleep = batch.spawn(() -> Go.sleep(Duration.ofDays(1)));
      awaitAllWaiting(2);
      Goroutine loop = batch.spawn(hogs::spin);
      hogs.awaitStarted(1);
      assertFalse(diagnostics.dump().contains(" up"));
      Goroutine unstarted = batch.spawn(() -> {});
      gate.send(1);
      Await.until(() -> infoOf(loop).toString().contains(", holds up its lane]"));
      assertHas(infoOf(unstarted), "[runnable, not started, lane held up]");
      assertHas(infoOf(woken), ", lane held up]");
      assertFalse(infoOf(asleep).toString().contains("held up"));
      hogs.stop();
      unstarted.join();
      String later = batch.call(diagnostics::dump);
      assertFalse(later.contains("holds up"), later);
    }
  }

  private static List<Object> countsOf(Lane.Stats lane) {
    return List.of(
        lane.name(), lane.goroutines(), lane.runnable(), lane.waiting(), lane.rejected());
  }

  /** Leaves 4 goroutines in the lane, of which 3 are runnable, with 2 waiting and 1 rejected. */
  private Lane fill(Hogs hogs) {
    Lane api = scheduler.lane("api").maxProcs(1).limit(4).maxWaiting(2).build();
    api.spawn(hogs::spin);
    hogs.awaitStarted(1);
    for (int i = 0; i < 5; i++) {
      api.spawn(() -> {});
    }
    assertThrows(RejectedExecutionException.class, () -> api.spawn(() -> {}));
    return api;
  }

  @Test
  void statsListTheLanesUntilTheyHaveEnded() {
    Await.parked(scheduler.spawn(this::hold));
    assertEquals(List.of(), diagnostics.stats().lanes());
    try (Hogs hogs = new Hogs()) {
      fill(hogs).close();
      Stats stats = diagnostics.stats();
      hogs.stop();
      awaitAllWaiting(1);
      assertEquals(
          List.of(List.of("default", 1L, 0L, 0L, 0L), List.of("api", 4L, 3L, 2L, 1L)),
          stats.lanes().stream().map(LaneDiagnosticsTest::countsOf).toList());
      assertTrue(stats.lanes().getLast().runningTime().isPositive());
      assertEquals(List.of(7, 3), List.of(stats.goroutines(), stats.runnable()));
    }
    assertEquals(
        List.of("default"), diagnostics.stats().lanes().stream().map(Lane.Stats::name).toList());
  }

  @Test
  void theMXBeanShowsLanes() throws Exception {
    diagnostics.registerMXBean();
    SchedulerMXBean bean =
        JMX.newMXBeanProxy(
            ManagementFactory.getPlatformMBeanServer(),
            new ObjectName("io.gmp:type=Scheduler,name=laned"),
            SchedulerMXBean.class);
    assertEquals(Map.of(), bean.getGoroutinesByLane());
    try (Hogs hogs = new Hogs()) {
      fill(hogs);
      assertEquals(Map.of("default", 0L, "api", 4L), bean.getGoroutinesByLane());
      assertEquals(Map.of("default", 0L, "api", 3L), bean.getRunnableByLane());
      assertEquals(Map.of("default", 0L, "api", 2L), bean.getWaitingByLane());
      assertEquals(Map.of("default", 0L, "api", 1L), bean.getRejectedByLane());
      assertTrue(bean.getRunningNanosByLane().get("api") > 0);
    }
  }

  @Test
  void anMXBeanThatWasWrittenBeforeLanesNeedsNoNewMethod() {
    assertEquals(
        List.of(true, true, true, true, true),
        Stream.of(SchedulerMXBean.class.getMethods())
            .filter(method -> method.getName().endsWith("ByLane"))
            .map(Method::isDefault)
            .toList());
  }

  @Test
  void aWaitForAdmissionIsNoWaitForAP() throws Exception {
    Lane api = scheduler.lane("api").limit(1).build();
    Await.parked(api.spawn(this::hold));
    diagnostics.sampleRunnableTime(true);
    for (int i = 0; i < 1_000; i++) {
      api.spawn(() -> {});
    }
    assertEquals(0, diagnostics.inspector.longestQueued());
    gate.close();
    awaitAllWaiting(0);
    assertTrue(diagnostics.stats().runnableTime().count() > 10); // About 62 are sampled.
  }

  @Test
  void aBlockProfileShowsACallsWaitForAdmission() throws Exception {
    Lane api = scheduler.lane("api").limit(1).build();
    try (Profile profile = diagnostics.blockProfile()) {
      api.spawn(this::hold);
      Goroutine caller = scheduler.spawn(() -> api.call(() -> 1));
      awaitAllWaiting(2);
      gate.close();
      caller.join();
      assertHas(profile.text(), " ms [lane admission]\n");
    }
  }

  @Test
  void aProvenLeakKeepsItsLaneAndFreesItsPlaceForThoseWhoWait() throws Exception {
    Lane api = scheduler.lane("api").limit(2).build();
    api.spawn("entry", () -> Chan.unbuffered().receive());
    scheduler.spawn("visitor", () -> api.call(() -> new CompletableFuture<>().get()));
    awaitAllWaiting(2);
    var admitted = new CountDownLatch(2);
    api.spawn(admitted::countDown);
    scheduler.spawn(() -> api.call(() -> api.spawn(admitted::countDown)));
    awaitAllWaiting(4);
    Await.until(() -> diagnostics.allLeaks().size() == 2);
    admitted.await();
    awaitAllWaiting(0);
    assertEquals(
        List.of("entry api", "visitor api"),
        diagnostics.allLeaks().stream().map(g -> g.name() + " " + g.lane()).sorted().toList());
    assertEquals(List.of("api", 0L, 0L, 0L, 0L), countsOf(api.stats()));
  }

  @Test
  void waitingForAdmissionIsNoLeakButALeakCheckReportsIt() {
    Lane api = scheduler.lane("api").limit(1).build();
    api.spawn(this::hold);
    LeakCheck check = LeakCheck.start(scheduler, Duration.ZERO);
    api.spawn("queued", () -> {});
    scheduler.spawn("caller", () -> api.call(() -> 1));
    awaitAllWaiting(3);
    assertEquals(List.of(), diagnostics.allLeaks());
    String report = assertThrows(AssertionError.class, check::close).getMessage();
    assertTrue(report.startsWith("2 goroutines left over"), report);
    assertHas(report, "\"queued\" [lane admission, not started]");
    assertHas(report, "\"caller\" [lane admission");
    assertHas(report, "\nin lane \"api\"\n");
  }

  @Test
  void aLeakCheckExcusesWhatWaitedBeforeItBegan() throws Exception {
    Lane api = scheduler.lane("api").limit(1).build();
    api.spawn(gate::receive);
    api.spawn(this::hold);
    api.spawn(this::hold);
    awaitAllWaiting(3);
    LeakCheck check = LeakCheck.start(scheduler, Duration.ZERO);
    gate.send(1);
    awaitAllWaiting(2);
    check.close();
  }
}
