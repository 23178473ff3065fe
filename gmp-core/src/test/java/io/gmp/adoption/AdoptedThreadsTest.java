package io.gmp.adoption;

import static io.gmp.adoption.Adopting.onVirtualThread;
import static java.util.Collections.nCopies;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Lane;
import io.gmp.Scheduler;
import io.gmp.diag.Diagnostics;
import io.gmp.internal.jdk.Log;
import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.G;
import io.gmp.sim.Simulation;
import io.gmp.testing.Await;
import io.gmp.testing.Hogs;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.logging.Logger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** After adoption a virtual thread is a goroutine, and still does what the JDK documents. */
final class AdoptedThreadsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "-XX:TieredStopAtLevel=4",
        "-Djdk.pollerMode=1",
        "-Dgmp.jdkHooks=false",
        "-Djdk.trackAllThreads=false"
      })
  void allChecksPass(String flag) throws Exception {
    Adopting.assertAllPass(Checks.class, flag);
  }

  static final class Checks {
    private static final InheritableThreadLocal<String> USER = new InheritableThreadLocal<>();

    public static void everyWayToMakeOneMakesAGoroutine() throws Exception {
      assertNull(Go.current());
      assertTrue(onVirtualThread(Adopting::isGoroutine));
      assertTrue(onVirtualThread(() -> onVirtualThread(Adopting::isGoroutine)));
      assertTrue(Go.scheduler().call(() -> onVirtualThread(Adopting::isGoroutine)));
      try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
        assertTrue(executor.submit(Adopting::isGoroutine).get());
      }
      FutureTask<Boolean> task = new FutureTask<>(Adopting::isGoroutine);
      Thread.ofVirtual().factory().newThread(task).start();
      assertTrue(task.get());
    }

    public static void noneEscapesOnceTheCodeIsCompiled() throws Exception {
      AtomicInteger adopted = new AtomicInteger();
      long before = Diagnostics.of(Go.scheduler()).stats().spawns();
      try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
        for (int i = 0; i < 30_000; i++) {
          executor.execute(() -> adopted.addAndGet(Adopting.isGoroutine() ? 1 : 0));
        }
      }
      assertEquals(30_000, adopted.get());
      assertEquals(before + 30_000, Diagnostics.of(Go.scheduler()).stats().spawns());
    }

    public static void aSecondCallDoesNothing() throws Exception {
      Go.adoptVirtualThreads();
      assertTrue(onVirtualThread(Adopting::isGoroutine));
    }

    public static void itIsOneGoroutineFromItsStartToItsEnd() throws Exception {
      Await.until(() -> Go.numGoroutine() == 0);
      Thread thread = Thread.ofVirtual().unstarted(LockSupport::park);
      assertEquals(0, Go.numGoroutine());
      thread.start();
      assertEquals(1, Go.numGoroutine());
      assertThrows(IllegalThreadStateException.class, thread::start);
      Await.until(() -> thread.getState() == Thread.State.WAITING);
      LockSupport.unpark(thread);
      thread.join();
      assertEquals(0, Go.numGoroutine());
      assertEquals(Thread.State.TERMINATED, thread.getState());
    }

    public static void itKeepsItsNameAndTheDumpShowsIt() throws Exception {
      CompletableFuture<Goroutine> handle = new CompletableFuture<>();
      CountDownLatch end = new CountDownLatch(1);
      Body body =
          () -> {
            handle.complete(Go.current());
            end.await();
          };
      Thread thread = Thread.ofVirtual().name("order-", 7).start(body);
      assertEquals("order-7", handle.get().name());
      Await.parked(handle.get());
      String dump = Diagnostics.of(Go.scheduler()).dump();
      assertTrue(dump.contains("\"order-7\""), dump);
      end.countDown();
      handle.get().join();
      assertEquals("order-7", thread.getName());
    }

    public static void aRenameJustAfterTheStartStands() throws Exception {
      try (Scheduler one = Scheduler.builder().maxProcs(1).timeSlice(Duration.ZERO).build()) {
        Thread thread = Thread.ofVirtual().name("old").unstarted(() -> {});
        one.run(
            () -> {
              thread.start();
              thread.setName("new");
            });
        thread.join();
        assertEquals("new", thread.getName());
      }
    }

    public static void itInheritsFromItsCreatorAsTheBuilderSays() throws Exception {
      ClassLoader loader = new ClassLoader() {};
      Thread main = Thread.currentThread();
      ClassLoader usual = main.getContextClassLoader();
      USER.set("ada");
      main.setContextClassLoader(loader);
      var seen =
          new FutureTask<>(
              () -> List.of(USER.get(), Thread.currentThread().getContextClassLoader()));
      var unseen = new FutureTask<>(USER::get);
      Thread child = Thread.ofVirtual().unstarted(seen);
      Thread.ofVirtual().inheritInheritableThreadLocals(false).start(unseen);
      USER.remove();
      main.setContextClassLoader(usual);
      child.start();
      assertEquals(List.of("ada", loader), seen.get());
      assertNull(unseen.get());
    }

    public static void aFailureGoesToTheJdksHandlersAndIsNoPanic() throws Exception {
      List<String> calls = new ArrayList<>();
      Runnable failing =
          () -> {
            throw new IllegalStateException("lost");
          };
      Thread.UncaughtExceptionHandler own =
          (thread, failure) -> {
            LockSupport.parkNanos(1_000); // A handler may block.
            calls.add("own " + thread.getName() + " " + failure.getMessage());
          };
      Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> calls.add("default"));
      Scheduler.Builder builder =
          Scheduler.builder()
              .onPanic((goroutine, failure) -> calls.add("panic"))
              .propagate(
                  body -> {
                    calls.add("propagate");
                    return body;
                  });
      try (Scheduler scheduler = builder.build()) {
        scheduler.run(
            () -> {
              Thread.ofVirtual().name("a").uncaughtExceptionHandler(own).start(failing).join();
              Thread.startVirtualThread(failing).join();
              Thread.startVirtualThread(Go::exit).join();
            });
      } finally {
        Thread.setDefaultUncaughtExceptionHandler(null);
      }
      assertEquals(List.of("propagate", "own a lost", "default"), calls);
    }

    public static void aBodyIsRunAsTheJdkRunsAnyRunnable() throws Exception {
      CompletableFuture<Throwable> caught = new CompletableFuture<>();
      Body body =
          () -> {
            throw new IOException();
          };
      Thread.ofVirtual().uncaughtExceptionHandler((thread, e) -> caught.complete(e)).start(body);
      assertInstanceOf(CompletionException.class, caught.get());
    }

    public static void anInterruptArrivesBeforeTheStartOrInAWait() throws Exception {
      FutureTask<Boolean> early = new FutureTask<>(Thread::interrupted);
      Thread first = Thread.ofVirtual().unstarted(early);
      first.interrupt();
      first.start();
      assertTrue(early.get());

      FutureTask<Void> sleep = new FutureTask<>(Checks::sleepForEver);
      Thread second = Thread.startVirtualThread(sleep);
      Await.until(() -> second.getState() == Thread.State.TIMED_WAITING);
      second.interrupt();
      assertInterrupted(sleep);
    }

    private static Void sleepForEver() throws InterruptedException {
      Thread.sleep(Duration.ofDays(1));
      return null;
    }

    private static void assertInterrupted(Future<?> task) {
      assertInstanceOf(
          InterruptedException.class, assertThrows(ExecutionException.class, task::get).getCause());
    }

    public static void itRunsOnItsStartersSchedulerWhoseCloseCancelsIt() throws Exception {
      CompletableFuture<Scheduler> where = new CompletableFuture<>();
      FutureTask<Void> task =
          new FutureTask<>(
              () -> {
                where.complete(Go.scheduler());
                return sleepForEver();
              });
      Thread madeOutside = Thread.ofVirtual().unstarted(task);
      try (Scheduler scheduler = Scheduler.builder().build()) {
        scheduler.run(madeOutside::start);
        assertSame(scheduler, where.get());
      }
      assertInterrupted(task);
      assertFalse(madeOutside.isAlive());
    }

    public static void oneStartedDuringACloseIsCancelledToo() throws Exception {
      FutureTask<Void> child = new FutureTask<>(Checks::sleepForEver);
      try (Scheduler scheduler = Scheduler.builder().build()) {
        scheduler.spawn(
            () -> {
              try {
                sleepForEver();
              } finally {
                Thread.startVirtualThread(child);
              }
            });
      }
      assertInterrupted(child);
    }

    public static void oneMadeOnASchedulerThatHasClosedRunsOnTheDefault() throws Exception {
      FutureTask<Scheduler> task =
          new FutureTask<>(
              () -> {
                Thread.sleep(1);
                return Adopting.isGoroutine() ? Go.scheduler() : null;
              });
      Thread child;
      try (Scheduler scheduler = Scheduler.builder().build()) {
        child = scheduler.call(() -> Thread.ofVirtual().unstarted(task));
      }
      child.start();
      assertSame(Go.scheduler(), task.get());
    }

    public static void itRunsInItsStartersLaneWhereverItWasMade() throws Exception {
      try (Scheduler scheduler = Scheduler.builder().maxProcs(2).build()) {
        Lane lane = scheduler.lane("batch").build();
        assertEquals(
            "batch", lane.call(() -> onVirtualThread(() -> onVirtualThread(Checks::lane))));

        FutureTask<String> outsider = new FutureTask<>(Checks::lane);
        Thread madeOutside = Thread.ofVirtual().unstarted(outsider);
        lane.spawn(madeOutside::start);
        assertEquals("batch", outsider.get());

        FutureTask<String> insider = new FutureTask<>(Checks::lane);
        Thread madeInside = lane.call(() -> Thread.ofVirtual().unstarted(insider));
        scheduler.run(madeInside::start);
        assertEquals("default", insider.get());
      }
    }

    private static String lane() {
      return Engine.current().lanes().of(G.current()).settings().name();
    }

    /** A P that serves the default lane may fire their timers, and must not run them for that. */
    public static void itsTimedWaitsKeepItInItsLaneAndUnderTheCap() throws Exception {
      AtomicInteger computing = new AtomicInteger();
      AtomicInteger most = new AtomicInteger();
      Callable<String> sleeper =
          () -> {
            for (int i = 0; i < 20; i++) {
              assertFalse(new Semaphore(0).tryAcquire(200, TimeUnit.MICROSECONDS));
              most.accumulateAndGet(computing.incrementAndGet(), Math::max);
              for (long end = System.nanoTime() + 50_000; System.nanoTime() < end; ) {}
              computing.decrementAndGet();
            }
            return lane();
          };
      try (Scheduler scheduler = Scheduler.builder().maxProcs(2).timeSlice(Duration.ZERO).build();
          Hogs hogs = new Hogs();
          ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
        scheduler.spawn(() -> hogs.repeat(Go::gosched));
        Lane lane = scheduler.lane("batch").maxProcs(1).build();
        for (Future<String> where : lane.call(() -> executor.invokeAll(nCopies(8, sleeper)))) {
          assertEquals("batch", where.get());
        }
        Await.until(() -> lane.stats().goroutines() == 0);
        // One that blocked its thread, as in loading a class, may pass the cap until it next waits.
        long handOffs = Diagnostics.of(scheduler).stats().handOffs();
        assertTrue(most.get() <= 1 + handOffs, most + " at once, after " + handOffs + " hand-offs");
      }
    }

    public static void itIsPartOfASimulationThatStartsIt() throws Exception {
      Simulation.run(
          () -> {
            Scheduler simulated = Go.scheduler();
            assertSame(simulated, onVirtualThread(Go::scheduler));
          });
    }

    public static void endlessLoopsStallNobody() throws Exception {
      try (Hogs hogs = new Hogs()) {
        for (int i = 0; i < 4; i++) {
          Thread.startVirtualThread(hogs::spin);
        }
        hogs.awaitStarted(4);
        assertTrue(onVirtualThread(Adopting::isGoroutine));
      }
    }

    /** Runs first, so that an adopted thread is the one that starts the JDK's pollers. */
    public static void aFirstSocketLeavesTheJdksPollersWithTheJdk() throws Exception {
      try (Scheduler scheduler = Scheduler.builder().build()) {
        assertEquals(42, scheduler.call(() -> onVirtualThread(Checks::exchange)));
      }
      assertEquals(42, onVirtualThread(Checks::exchange));
      assertEquals(0, Go.numGoroutine());
    }

    private static int exchange() throws Exception {
      try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
        FutureTask<Integer> read =
            new FutureTask<>(
                () -> {
                  try (Socket accepted = server.accept()) {
                    return accepted.getInputStream().read();
                  }
                });
        Thread reader = Thread.startVirtualThread(read);
        Await.until(() -> reader.getState() == Thread.State.WAITING);
        try (Socket client = new Socket(server.getInetAddress(), server.getLocalPort())) {
          client.getOutputStream().write(42);
          reader.join();
        }
        return read.get();
      }
    }

    /** A thread that is started from there also goes to the JDK's scheduler, and must work. */
    public static void gmpsWarningsStayOnTheJdksScheduler() throws Exception {
      CompletableFuture<Boolean> loggedOnGoroutine = new CompletableFuture<>();
      Thread startedThere = Thread.ofVirtual().unstarted((Body) () -> Thread.sleep(1));
      Logger logger = Logger.getLogger("io.gmp");
      logger.setFilter(
          record -> {
            startedThere.start();
            loggedOnGoroutine.complete(Adopting.isGoroutine());
            return false;
          });
      Log.warn("a test", null);
      assertFalse(loggedOnGoroutine.get());
      startedThere.join();
      logger.setFilter(null);
    }
  }
}
