package io.gmp.internal.sched;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Scheduler;
import io.gmp.Schedulers;
import io.gmp.Task;
import io.gmp.testing.Await;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a scheduler lets go of. */
final class RetirementTest {
  @Test
  void spareThreadsRetireAndComeBackWhenNeeded() throws Exception {
    try (Scheduler scheduler = Schedulers.shortLived(1)) {
      for (int round = 0; round < 2; round++) {
        meet(scheduler, 8, Ms::pinned);
        Await.until(() -> Ms.of(Schedulers.engine(scheduler)).size() <= 1);
      }
      scheduler.run(() -> Go.sleep(Duration.ofMillis(1)));
    }
  }

  @Test
  void threadsThatAShrinkLeavesSpareRetire() throws Exception {
    try (Scheduler scheduler = Schedulers.shortLived(16)) {
      Engine engine = Schedulers.engine(scheduler);
      meet(scheduler, 6, Ms::pinned);
      Await.until(
          () -> Ms.of(engine).stream().allMatch(m -> m.getState() != Thread.State.RUNNABLE));
      scheduler.maxProcs(1);
      Await.until(() -> Ms.of(engine).size() <= 1);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {4, 1})
  void spareStacksRetireEvenThoseOfARemovedP(int procsLeft) throws Exception {
    try (Scheduler scheduler = Schedulers.shortLived(4)) {
      Set<Thread> stacks = meet(scheduler, 500, Body::execute);
      assertEquals(500, stacks.size());
      scheduler.maxProcs(procsLeft);
      Await.until(() -> stacks.stream().noneMatch(Thread::isAlive));
      Await.until(() -> Schedulers.engine(scheduler).stacks.snapshot().isEmpty());
      assertEquals(7, scheduler.call(() -> 7));
    }
  }

  private interface Manner {
    void run(Body body) throws Exception;
  }

  /** Has {@code count} goroutines wait for each other, and returns their virtual threads. */
  private static Set<Thread> meet(Scheduler scheduler, int count, Manner manner)
      throws InterruptedException {
    CountDownLatch all = new CountDownLatch(count);
    Callable<Thread> attend =
        () -> {
          all.countDown();
          manner.run(all::await);
          return Thread.currentThread();
        };
    Set<Thread> threads = new HashSet<>();
    for (Task<Thread> task : Stream.generate(() -> scheduler.async(attend)).limit(count).toList()) {
      threads.add(task.await());
    }
    return threads;
  }

  @Test
  void aThreadRetiresAfterAStackOverflow() throws Exception {
    try (Scheduler scheduler = Schedulers.cooperative().maxStack(1 << 20).build()) {
      CompletableFuture<M> m = new CompletableFuture<>();
      Callable<Integer> overflow =
          () -> {
            m.complete(M.current());
            return depth(Integer.MAX_VALUE);
          };
      assertThrows(StackOverflowError.class, () -> scheduler.call(overflow));
      m.get().join();
      assertEquals(100, scheduler.call(() -> depth(100)));
    }
  }

  private static int depth(int frames) {
    return frames == 0 ? 0 : 1 + depth(frames - 1);
  }

  @Test
  void finishedGoroutinesLeaveNoReferenceInQueuesStacksOrTimers() throws Exception {
    try (Scheduler scheduler = Scheduler.builder().maxProcs(2).build()) {
      List<Reference<?>> handles = scheduler.call(RetirementTest::spawnAndForget);
      awaitCollected(handles);
    }
  }

  private static List<Reference<?>> spawnAndForget() throws InterruptedException {
    List<Reference<?>> handles = new ArrayList<>();
    for (int i = 0; i < 1_000; i++) {
      Duration nap = Duration.ofNanos(i % 3 * 1_000_000L);
      handles.add(new WeakReference<>(Go.spawn(() -> Go.sleep(nap))));
    }
    while (Go.numGoroutine() > 1) {
      Go.sleep(Duration.ofMillis(1));
    }
    return handles;
  }

  @Test
  @SuppressWarnings({"ThreadLocalUsage", "ReachabilityFenceUsage"})
  void neitherASchedulerNorAHandleKeepsACallersClassLoaderOrWhatABodyCaptured() throws Exception {
    List<Reference<?>> loader = new CopyOnWriteArrayList<>();
    List<Object> kept = new CopyOnWriteArrayList<>();
    Callable<Scheduler> application =
        () -> {
          ClassLoader own = new ClassLoader() {};
          loader.add(new WeakReference<>(own));
          Thread.currentThread().setContextClassLoader(own);
          Scheduler scheduler = Scheduler.builder().maxProcs(2).build();
          meet(scheduler, 4, Ms::pinned);
          ThreadLocal<ClassLoader> local = new ThreadLocal<>();
          kept.addAll(
              List.of(local, scheduler.spawn(() -> local.set(own)), scheduler.async(own::getName)));
          return scheduler;
        };
    try (Scheduler unused = Go.async(application).await()) {
      awaitCollected(loader);
      Reference.reachabilityFence(kept);
    }
  }

  @Test
  void aClosedSchedulerIsCollected() throws Exception {
    awaitCollected(List.of(useAndClose()));
  }

  private static Reference<?> useAndClose() throws InterruptedException {
    try (Scheduler scheduler = Scheduler.builder().build()) {
      meet(scheduler, 100, Body::execute);
      return new WeakReference<>(Schedulers.engine(scheduler));
    }
  }

  private static void awaitCollected(List<Reference<?>> references) {
    Await.until(
        () -> {
          System.gc();
          return references.stream().allMatch(reference -> reference.refersTo(null));
        });
  }
}
