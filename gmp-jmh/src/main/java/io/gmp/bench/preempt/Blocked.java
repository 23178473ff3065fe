package io.gmp.bench.preempt;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.gmp.Go;
import io.gmp.bench.harness.Experiment;
import io.gmp.bench.harness.Trial;
import io.gmp.bench.harness.Work;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The rate of short tasks while 100 others sit in a native {@code read} that the scheduler was not
 * told of, over their rate with none blocked. The two states alternate. Needs a POSIX C library.
 */
public class Blocked extends Experiment {
  private static final int READERS = 100;
  private static final int BATCH = 1_000;
  private static final int ROUNDS = 5;

  /** How long the readers get to reach their {@code read}, in measurement windows. */
  private static final int PATIENCE = 3;

  @Override
  protected List<Integer> procs() {
    return List.of(2);
  }

  public void gmp(Trial trial) throws Exception {
    run(trial, Go::spawn);
  }

  public void virtualThreads(Trial trial) throws Exception {
    run(trial, Thread::startVirtualThread);
  }

  public void go(Trial trial) throws Exception {
    for (long[] round : Hogs.goProgram("blocked", READERS, window(trial).toMillis())) {
      report(trial, round[0], round[1], round[2], round[3]);
    }
  }

  private static Duration window(Trial trial) {
    return trial.duration().dividedBy(2 * ROUNDS);
  }

  private static void run(Trial trial, Executor executor) throws Exception {
    long _ = tasksPerSecond(executor, Duration.ofSeconds(1));
    for (int round = 0; round < ROUNDS; round++) {
      long free = tasksPerSecond(executor, window(trial));

      var pipe = new Pipe();
      var reading = new CountDownLatch(READERS);
      var done = new CountDownLatch(READERS);
      long start = System.nanoTime();
      for (int i = 0; i < READERS; i++) {
        executor.execute(
            () -> {
              reading.countDown();
              pipe.awaitEnd();
              done.countDown();
            });
      }
      var _ = reading.await(PATIENCE * window(trial).toNanos(), TimeUnit.NANOSECONDS);
      long nanosToBlock = System.nanoTime() - start;
      long blocked = tasksPerSecond(executor, window(trial));
      Work.check(READERS, done.getCount());
      report(trial, free, blocked, READERS - reading.getCount(), nanosToBlock);
      Pipe.close(pipe.writeEnd);
      done.await();
      Pipe.close(pipe.readEnd);
    }
  }

  /** Does not wait for the spawner to finish, since it may never get to start. */
  private static long tasksPerSecond(Executor executor, Duration window)
      throws InterruptedException {
    var finished = new AtomicLong();
    var stop = new AtomicBoolean();
    long start = System.nanoTime();
    executor.execute(() -> spawnBatches(executor, finished, stop));
    Thread.sleep(window);
    stop.set(true);
    return (long) (finished.get() * 1e9 / (System.nanoTime() - start));
  }

  private static void spawnBatches(Executor executor, AtomicLong finished, AtomicBoolean stop) {
    try {
      while (!stop.get()) {
        var batch = new CountDownLatch(BATCH);
        for (int i = 0; i < BATCH; i++) {
          executor.execute(batch::countDown);
        }
        batch.await();
        finished.addAndGet(BATCH);
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  private static void report(Trial trial, long free, long blocked, long readers, long nanos) {
    trial.note("none blocked", "tasks/us", free / 1e6);
    trial.note("blocked", "tasks/us", blocked / 1e6);
    trial.note("kept", "%", 100.0 * blocked / free);
    trial.note("readers that got to run", "count", (double) readers);
    trial.note("in", "ms", nanos / 1e6);
  }

  private static final class Pipe {
    private static final MethodHandle PIPE = function("pipe", JAVA_INT, ADDRESS);
    private static final MethodHandle CLOSE = function("close", JAVA_INT, JAVA_INT);
    private static final MethodHandle READ =
        function("read", JAVA_LONG, JAVA_INT, ADDRESS, JAVA_LONG);

    private final MemorySegment memory = Arena.ofAuto().allocate(JAVA_INT, 2);
    final int readEnd;
    final int writeEnd;

    Pipe() {
      call(PIPE, memory);
      readEnd = memory.getAtIndex(JAVA_INT, 0);
      writeEnd = memory.getAtIndex(JAVA_INT, 1);
    }

    void awaitEnd() {
      call(READ, readEnd, memory, 1L);
    }

    static void close(int end) {
      call(CLOSE, end);
    }

    /** Each of the three returns 0 when all is well. */
    private static void call(MethodHandle function, Object... args) {
      try {
        Work.check(0, ((Number) function.invokeWithArguments(args)).longValue());
      } catch (Throwable e) {
        throw new IllegalStateException(e);
      }
    }

    @SuppressWarnings("restricted")
    private static MethodHandle function(String name, MemoryLayout result, MemoryLayout... args) {
      Linker linker = Linker.nativeLinker();
      return linker.downcallHandle(
          linker.defaultLookup().findOrThrow(name), FunctionDescriptor.of(result, args));
    }
  }
}
