package io.gmp.internal.sched;

import static io.gmp.Goroutine.State.DEAD;
import static io.gmp.Goroutine.State.RUNNABLE;
import static io.gmp.Goroutine.State.SYSCALL;
import static io.gmp.internal.sched.Ms.pinned;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.Schedulers;
import io.gmp.Task;
import io.gmp.internal.jdk.JdkFeatures;
import io.gmp.internal.jdk.VirtualThreads;
import io.gmp.testing.Await;
import io.gmp.testing.ChildProgram;
import io.gmp.testing.Hogs;
import io.gmp.testing.Libc;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Scanner;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Each way to block a carrier, on one P with no overrun: only a hand-off lets others run. */
final class HandoffTest {
  private static final CountDownLatch INITIALISING = new CountDownLatch(1);
  private static final Semaphore MAY_INITIALISE = new Semaphore(0);

  @AutoClose private final Scheduler scheduler = Schedulers.cooperative().build();
  private final P p = Schedulers.engine(scheduler).procs.inUse()[0];

  @Test
  @EnabledOnOs(OS.LINUX)
  void openingAFile(@TempDir Path directory) throws Exception {
    File fifo = fifo(directory);
    othersRunDuring(
        () -> new FileInputStream(fifo).close(), () -> new FileOutputStream(fifo).close());
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void readingAFileChannel(@TempDir Path directory) throws Exception {
    try (RandomAccessFile file = new RandomAccessFile(fifo(directory), "rw")) {
      FileChannel channel = file.getChannel();
      othersRunDuring(
          () -> assertEquals(1, channel.read(ByteBuffer.allocate(1))), () -> file.write(7));
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void readingAndWritingAPipe(@TempDir Path directory) throws Exception {
    File fifo = fifo(directory);
    int overfull = 2 << 20;
    try (RandomAccessFile writer = new RandomAccessFile(fifo, "rw");
        InputStream reader = new FileInputStream(fifo)) {
      othersRunDuring(() -> assertEquals(7, reader.read()), () -> writer.write(7));
      othersRunDuring(
          () -> writer.write(new byte[overfull]),
          () -> assertEquals(overfull, reader.readNBytes(new byte[overfull], 0, overfull)));
    }
  }

  private static File fifo(Path directory) throws Exception {
    File fifo = directory.resolve("fifo").toFile();
    assertEquals(0, new ProcessBuilder("mkfifo", fifo.getPath()).start().waitFor());
    return fifo;
  }

  @Test
  @EnabledOnOs({OS.LINUX, OS.MAC})
  void readingAProcessesOutput() throws Exception {
    Process cat = new ProcessBuilder("cat").start();
    try {
      othersRunDuring(
          () -> assertEquals(-1, cat.getInputStream().read()), cat.getOutputStream()::close);
    } finally {
      cat.destroy();
    }
  }

  @Test
  void readingStandardInput() throws Exception {
    try (ChildProgram child = new ChildProgram(ReadsInput.class, Map.of())) {
      child.awaitOutput("others ran");
      child.type("typed");
      assertEquals(ChildProgram.Result.success("others ran typed"), child.finish());
    }
  }

  static final class ReadsInput {
    private ReadsInput() {}

    public static void main(String[] args) throws Exception {
      new HandoffTest()
          .othersRunDuring(
              () -> System.out.println(new Scanner(System.in, UTF_8).nextLine()),
              () -> System.out.println("others ran"));
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aNativeCall() throws Exception {
    MemorySegment semaphore = Libc.semaphore();
    othersRunDuring(() -> Libc.acquire(semaphore), () -> Libc.release(semaphore));
  }

  @Test
  @EnabledOnOs(OS.LINUX) // Elsewhere there is no evidence that a waiter is blocked.
  void aClassInitialiserAndThoseWaitingForIt() throws Exception {
    Goroutine initialiser = scheduler.spawn(SlowClass::touch);
    INITIALISING.await();
    awaitSyscall(initialiser);
    Goroutine firstWaiter = scheduler.spawn(SlowClass::touch);
    awaitSyscall(firstWaiter);
    othersRunDuring(SlowClass::touch, MAY_INITIALISE::release);
    initialiser.join();
    firstWaiter.join();
  }

  private static final class SlowClass {
    static {
      INITIALISING.countDown();
      MAY_INITIALISE.acquireUninterruptibly();
    }

    static void touch() {}
  }

  @Test
  void aPinnedPark() throws Exception {
    CountDownLatch latch = new CountDownLatch(1);
    othersRunDuring(() -> pinned(latch::await), latch::countDown);
  }

  @Test
  void aPinnedWaitForAMonitorWhoseHolderNeedsTheP() throws Exception {
    Object monitor = new Object();
    Semaphore release = new Semaphore(0);
    Body hold =
        () -> {
          synchronized (monitor) {
            release.acquire();
          }
        };
    Await.parked(scheduler.spawn(hold));
    othersRunDuring(() -> pinned(hold), () -> release.release(2));
  }

  @Test
  void aPinnedSleep() throws Exception {
    scheduler.run(
        () -> {
          long start = System.nanoTime();
          pinned(() -> Go.sleep(Duration.ofMillis(5)));
          assertTrue(System.nanoTime() - start >= 5_000_000);
        });
  }

  @Test
  void aPinnedYieldDoesNothing() throws Exception {
    scheduler.run(
        () -> {
          M m = M.current();
          Go.spawn(() -> {});
          pinned(Go::gosched);
          assertSame(m, M.current());
        });
  }

  @Test
  void manyBlockedAtOnceGetAThreadEach() throws Exception {
    CountDownLatch all = new CountDownLatch(50);
    Body block =
        () -> {
          all.countDown();
          pinned(all::await);
        };
    for (Goroutine blocked : Stream.generate(() -> scheduler.spawn(block)).limit(50).toList()) {
      blocked.join();
    }
    assertTrue(Ms.of(Schedulers.engine(scheduler)).size() >= 50);
  }

  @Test
  void anAnnouncedCallLosesItsPWithoutAnyEvidence() throws Exception {
    try (Hogs hogs = new Hogs()) {
      othersRunDuring(() -> spinInACall(hogs), hogs::stop);
    }
  }

  @Test
  void anAnnouncedCallHandsOffAtOnceIfWorkWaits() throws Exception {
    Callable<Boolean> handedOffBeforeTheCall =
        () -> {
          Go.spawn(() -> {});
          return Go.blocking(() -> M.current().guard.isLost());
        };
    assertNearlyAlways(() -> scheduler.call(handedOffBeforeTheCall));
  }

  @Test
  void shortAnnouncedCallsKeepTheirThreadAndTheirP() throws Exception {
    int calls = 20_000;
    int moves =
        scheduler.call(
            () -> {
              int count = 0;
              for (int i = 0; i < calls; i++) {
                M before = M.current();
                Go.blocking(() -> true);
                count += before.equals(M.current()) ? 0 : 1;
              }
              return count;
            });
    // An M that the OS deschedules in mid-call rightly loses its P.
    assertTrue(moves <= p.handOffs && p.handOffs < calls / 20, moves + " of " + p.handOffs);
  }

  @Test
  void anAnnouncedCallMayNestWaitAndThrow() throws Exception {
    IOException failure = new IOException();
    Callable<Object> inner =
        () -> {
          Go.spawn(() -> Go.sleep(Duration.ofMillis(1))).join();
          throw failure;
        };
    Body outer = () -> Go.blocking(() -> Go.blocking(inner::call));
    scheduler.run(
        () -> {
          assertSame(failure, assertThrows(IOException.class, outer::execute));
          assertFalse(Stack.current().inSyscall);
          Ms.awaitP();
        });
  }

  @Test
  void backFromACallWithNoPFreeAGoroutineQueues() throws Exception {
    assertNearlyAlways(
        () -> {
          try (Hogs call = new Hogs();
              Hogs holder = new Hogs()) {
            Goroutine caller = scheduler.spawn(() -> spinInACall(call));
            call.awaitStarted(1);
            scheduler.spawn(() -> holder.repeat(call::stop));
            holder.awaitStarted(1);
            Await.until(() -> caller.state() == RUNNABLE || caller.state() == DEAD);
            return caller.state() == RUNNABLE;
          }
        });
  }

  @Test
  void backFromACallWhilePinnedAGoroutineQueuesAtALaterSafePoint() throws Exception {
    try (Hogs call = new Hogs();
        Hogs holder = new Hogs()) {
      Goroutine caller =
          scheduler.spawn(
              () -> {
                Go.spawn(() -> holder.repeat(call::stop));
                pinned(() -> spinInACall(call));
                Ms.awaitP();
              });
      holder.awaitStarted(1);
      Await.until(() -> caller.state() == RUNNABLE || caller.state() == DEAD);
    }
  }

  @Test
  void backFromACallAGoroutineTakesItsPFromAnotherCaller() throws Exception {
    assertNearlyAlways(
        () -> {
          try (Hogs first = new Hogs();
              Hogs second = new Hogs()) {
            Task<Boolean> neverQueued =
                scheduler.async(
                    () -> {
                      M m = M.current();
                      spinInACall(first);
                      return m.equals(M.current()) && !m.guard.isLost();
                    });
            first.awaitStarted(1);
            scheduler.spawn(
                () -> Go.blocking(Executors.callable(() -> second.repeat(first::stop))::call));
            return neverQueued.await();
          }
        });
  }

  /** An idle P may never run again, and what it kept reachable could not be proven leaked. */
  @Test
  void anIdledPForgetsWhatWasStolenFromIt() {
    Engine engine = new Engine(Config.DEFAULTS, this);
    P p = engine.idle.takeP(engine.procs.inUse()[0], false);
    p.queue.add(new Ms.Nothing());
    var stolen =
        new WeakReference<>(new RunQueue(engine.global, RunQueue.CAPACITY, 0).stealHalf(p.queue));
    engine.handoff.makeIdle(p);
    System.gc();
    assertTrue(stolen.refersTo(null));
    assertEquals(p, engine.idle.takeP(p, false));
  }

  private static void spinInACall(Hogs hogs) throws Exception {
    Go.blocking(Executors.callable(hogs::spin)::call);
  }

  /** For an outcome that sysmon may rightly change, by taking the P at that very moment. */
  private static void assertNearlyAlways(Callable<Boolean> trial) throws Exception {
    int held = 0;
    for (int i = 0; i < 10; i++) {
      held += trial.call() ? 1 : 0;
    }
    assertTrue(held >= 7, "held " + held + " times in 10");
  }

  /** Runs {@code block} in a goroutine whose sibling works and then runs {@code release}. */
  private void othersRunDuring(Body block, Body release) throws Exception {
    CompletableFuture<Goroutine> blocker = new CompletableFuture<>();
    CompletableFuture<Future<?>> sibling = new CompletableFuture<>();
    AtomicBoolean returned = new AtomicBoolean();
    Callable<Object> work =
        () -> {
          awaitSyscall(blocker.get());
          for (int i = 0; i < 3; i++) {
            Go.spawn(() -> Go.sleep(Duration.ofMillis(1))).join();
          }
          assertFalse(returned.get());
          release.execute();
          return null;
        };
    blocker.complete(
        scheduler.spawn(
            () -> {
              sibling.complete(Go.async(work));
              block.execute();
              Ms.awaitP();
              returned.set(true);
            }));
    sibling.get().get();
    blocker.get().join();
    assertTrue(returned.get());
  }

  /** On JDK 21 a goroutine that parks its M counts as waiting, since most do so in a monitor. */
  private static void awaitSyscall(Goroutine goroutine) {
    Await.until(
        () ->
            goroutine.state() == SYSCALL
                || (JdkFeatures.monitorsPin() && hasLostItsP((G) goroutine)));
  }

  private static boolean hasLostItsP(G g) {
    Stack stack = g.stack();
    return stack != null
        && VirtualThreads.carrier(stack.thread()) instanceof M m
        && m.loss() == M.Loss.BLOCKED;
  }
}
