package io.gmp.diag;

import static java.util.concurrent.TimeUnit.DAYS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.chan.Chan;
import io.gmp.internal.jdk.JdkFeatures;
import io.gmp.testing.Await;
import io.gmp.testing.ChildProgram;
import io.gmp.testing.Hogs;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;

/** The JDK's waits in dumps, the block profile and the leak check. */
class JdkWaitTest {
  private static final class Account {}

  private final Scheduler scheduler = Scheduler.builder().maxProcs(2).build();
  private final Diagnostics diagnostics = Diagnostics.of(scheduler);

  @AfterEach
  void close() {
    scheduler.close();
  }

  private Goroutine parked(String name, Body body) {
    Goroutine goroutine = scheduler.spawn(name, body);
    Await.parked(goroutine);
    Await.until(() -> diagnostics.stats().idleProcs() == 2);
    return goroutine;
  }

  private GoroutineInfo infoOf(Goroutine goroutine) {
    return diagnostics.goroutines().stream()
        .filter(info -> info.id() == goroutine.id())
        .findAny()
        .orElseThrow();
  }

  private static void assertHas(String text, String part) {
    assertTrue(text.contains(part), text);
  }

  private static void inside(Object monitor, Body body) throws Exception {
    synchronized (monitor) {
      body.execute();
    }
  }

  /** Each waits for ever on something that only it can reach. */
  private static Map<String, Body> endlessParks() {
    Map<String, Body> waits = new LinkedHashMap<>();
    waits.put("CountDownLatch", () -> new CountDownLatch(1).await());
    waits.put("Semaphore", () -> new Semaphore(0).acquire());
    waits.put("CompletableFuture", () -> new CompletableFuture<>().get());
    waits.put("FutureTask", () -> new FutureTask<>(() -> 1).get());
    waits.put("Condition", () -> new LinkedBlockingQueue<>().take());
    waits.put("SynchronousQueue", () -> new SynchronousQueue<>().take());
    return waits;
  }

  @Test
  void aDumpNamesWhatIsWaitedFor() {
    endlessParks()
        .forEach(
            (type, body) -> {
              GoroutineInfo info = infoOf(parked("", body));
              assertEquals(type, info.waitsFor());
              assertEquals("LockSupport.park", info.waitReason());
              assertHas(info.toString(), "[LockSupport.park (" + type + ")");
            });
  }

  @Test
  @EnabledForJreRange(min = JRE.JAVA_25, disabledReason = "monitors are hidden")
  void aDumpNamesTheOwnerOfALockAndOfAMonitor() {
    var lock = new ReentrantLock();
    var account = new Account();
    Goroutine holder =
        parked(
            "holder",
            () -> {
              lock.lockInterruptibly();
              inside(account, new CountDownLatch(1)::await);
            });
    for (int i = 0; i < 2; i++) {
      assertEquals(holder.id(), infoOf(parked("", lock::lockInterruptibly)).ownerId());
      assertEquals(holder.id(), infoOf(parked("", () -> inside(account, () -> {}))).ownerId());
    }
    String heldBy = ", held by goroutine " + holder.id() + " \"holder\"\n";
    for (String dump : List.of(diagnostics.dump(), diagnostics.groupedDump())) {
      assertHas(dump, "\nwaits for ReentrantLock" + heldBy);
      assertHas(dump, "\nwaits for " + Account.class.getName() + heldBy);
    }
    assertHas(diagnostics.groupedDump(), "2 goroutines [LockSupport.park (ReentrantLock)");
  }

  @Test
  @EnabledForJreRange(min = JRE.JAVA_25, disabledReason = "monitors are hidden")
  void anOwnerMayBeAPlainThreadOrHaveEnded() throws Exception {
    var account = new Account();
    Thread own = Thread.currentThread();
    synchronized (account) {
      parked("", () -> inside(account, () -> {}));
      String heldBy = "held by thread #" + own.threadId() + " \"" + own.getName() + "\"\n";
      assertHas(diagnostics.dump(), heldBy);
      assertHas(scheduler.call(diagnostics::dump), heldBy);
    }
    var lock = new ReentrantLock();
    Thread careless = new Thread(lock::lock, "careless");
    careless.start();
    careless.join();
    parked("", lock::lockInterruptibly);
    assertHas(diagnostics.dump(), "\"careless\", which has ended\n");
  }

  @Test
  @EnabledForJreRange(min = JRE.JAVA_25, disabledReason = "monitors are hidden")
  void waitingOnAMonitorIsNotHoldingIt() throws Exception {
    var account = new Account();
    makeWaitHot(account);
    Goroutine waiter = parked("", () -> inside(account, account::wait));
    assertEquals(Account.class.getName(), infoOf(waiter).waitsFor());
    var entered = new CountDownLatch(1);
    // A mounted goroutine's monitors cannot be read, so the search goes through all the others.
    try (var hogs = new Hogs()) {
      scheduler.spawn(() -> inside(account, hogs::spin));
      hogs.awaitStarted(1);
      Goroutine blocked = scheduler.spawn(() -> inside(account, entered::countDown));
      Await.parked(blocked);
      assertEquals(Account.class.getName(), infoOf(blocked).waitsFor());
      assertEquals(0, infoOf(blocked).ownerId());
    }
    entered.await();
  }

  @Test
  @EnabledForJreRange(min = JRE.JAVA_25, disabledReason = "monitors are hidden")
  void aWaitInsideSeveralMonitorsNamesTheInnermost() throws Exception {
    var outer = new Object();
    var account = new Account();
    makeWaitHot(account);
    Goroutine waiter = parked("", () -> inside(outer, () -> inside(account, account::wait)));
    Goroutine inOneFrame = parked("", () -> waitInside(new Object(), new Account()));
    assertEquals(Account.class.getName(), infoOf(waiter).waitsFor());
    assertEquals(Account.class.getName(), infoOf(inOneFrame).waitsFor());
    Goroutine blocked = parked("", () -> inside(outer, () -> {}));
    assertEquals(waiter.id(), infoOf(blocked).ownerId());
  }

  private static void waitInside(Object outer, Object inner) throws InterruptedException {
    synchronized (outer) {
      synchronized (inner) {
        while (true) {
          inner.wait();
        }
      }
    }
  }

  /** Once the JVM has compiled {@code Object.wait}, its frame no longer holds the receiver. */
  private static void makeWaitHot(Object monitor) {
    for (int i = 0; i < 10_000; i++) {
      Thread.currentThread().interrupt();
      assertThrows(InterruptedException.class, () -> inside(monitor, monitor::wait));
    }
  }

  @Test
  void aBlockProfileCoversTheJdksWaitsButNotItsSleeps() throws Exception {
    var pool = new Semaphore(0);
    var account = new Account();
    var other = new Account();
    try (Profile profile = diagnostics.blockProfile()) {
      long began = System.nanoTime();
      List<Goroutine> all = new ArrayList<>();
      all.add(parked("", () -> Go.withLabel("tenant", "acme", () -> pool.tryAcquire(1, DAYS))));
      all.add(parked("", () -> inside(other, other::wait)));
      synchronized (account) {
        all.add(parked("", () -> inside(account, () -> {})));
        scheduler.run(() -> Thread.sleep(20));
        scheduler.run(Go::gosched);
      }
      pool.release();
      inside(other, other::notifyAll);
      for (Goroutine each : all) {
        each.join();
      }
      double elapsed = (System.nanoTime() - began) / 1e6;
      String text = profile.text();
      List<String> states = List.of("LockSupport.park (Semaphore)", "synchronized", "Object.wait");
      for (String state : JdkFeatures.monitorsPin() ? states.subList(0, 1) : states) {
        Matcher line = Pattern.compile("([\\d.]+) ms \\[" + Pattern.quote(state)).matcher(text);
        assertTrue(line.find(), text);
        double millis = Double.parseDouble(line.group(1));
        assertTrue(millis >= 20 && millis <= elapsed, text);
      }
      assertHas(text, "(Semaphore)]\n# labels: {\"tenant\": \"acme\"}\n");
      assertHas(text, "#\tjava.util.concurrent.Semaphore.tryAcquire\t");
      assertFalse(text.contains("sleep") || text.contains("gosched"), text);
    }
  }

  private void awaitAllParked(int count) {
    Await.until(
        () -> {
          Stats stats = diagnostics.stats();
          return stats.idleProcs() == 2 && stats.goroutines(Goroutine.State.WAITING) == count;
        });
  }

  @Test
  void allLeaksProvesTheJdksUntimedWaitsAndLeaksStillDoesNot() {
    Map<String, Body> waits = endlessParks();
    waits.put("channel", () -> Chan.unbuffered().receive());
    waits.forEach(scheduler::spawn);
    awaitAllParked(waits.size());
    Await.until(() -> diagnostics.leaks().size() == 1);
    assertEquals(waits.size() - 1, scheduler.numGoroutine());
    Await.until(() -> diagnostics.allLeaks().size() == waits.size());
    assertEquals(0, scheduler.numGoroutine());
    assertEquals(
        List.of("channel"), diagnostics.leaks().stream().map(GoroutineInfo::name).toList());
    assertHas(diagnostics.dump(), "\"Semaphore\" [LockSupport.park (Semaphore) (leaked)");
  }

  @Test
  void allLeaksSparesWhateverCouldWake() throws Exception {
    var held = new CountDownLatch(1);
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      List<Body> waits =
          List.of(
              held::await,
              () -> new Semaphore(0).tryAcquire(1, DAYS),
              () -> LockSupport.parkNanos(DAYS.toNanos(1)),
              () -> new CompletableFuture<>().orTimeout(1, DAYS).get(),
              () -> Go.async(() -> held.await(1, DAYS)).get(),
              server::accept);
      waits.forEach(scheduler::spawn);
      awaitAllParked(waits.size() + 1);
      assertEquals(List.of(), diagnostics.allLeaks());
      assertEquals(waits.size() + 1, diagnostics.goroutines().size());
      scheduler.close();
    }
  }

  static final class Server {
    public static void main(String[] args) {
      Thread checker =
          new Thread(
              () -> {
                Diagnostics own = Diagnostics.of(Go.scheduler());
                Await.until(() -> own.allLeaks().size() == 1);
                LockSupport.parkNanos(2_500_000_000L); // Go.main would have given up by now.
                System.out.println("still serving");
                Runtime.getRuntime().halt(0);
              });
      checker.start();
      Go.main(() -> new CountDownLatch(1).await());
    }
  }

  @Test
  void goMainGoesOnWaitingOnALatchThatIsProvenEndless() throws Exception {
    assertEquals(ChildProgram.Result.success("still serving"), ChildProgram.run(Server.class));
  }
}
