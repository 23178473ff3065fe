package io.gmp;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.sync.WaitGroup;
import io.gmp.testing.Await;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The contract of borrowed threads. */
final class StackReuseTest {
  private static final ThreadLocal<String> LOCAL = new ThreadLocal<>();
  private static final ThreadLocal<String> INHERITABLE = new InheritableThreadLocal<>();
  private static final ScopedValue<String> SCOPED = ScopedValue.newInstance();

  @AutoClose
  private final Scheduler scheduler =
      Schedulers.cooperative().onPanic((unused, unused2) -> {}).build();

  @Test
  void aThreadThatStartedAVirtualThreadIsNotLentAgain() throws Exception {
    Thread parent =
        scheduler.call(
            () -> {
              Thread.startVirtualThread(() -> {}).join();
              return Thread.currentThread();
            });
    Await.until(() -> !parent.isAlive());
  }

  @Test
  void goroutinesThatNeverBlockShareAFewStacks() throws Exception {
    assertTrue(threadsOfAThousandGoroutines(scheduler).size() < 50);
  }

  @Test
  void freshThreadsAreNeverSharedAndEndWithTheirGoroutine() throws Exception {
    try (Scheduler fresh = Scheduler.builder().freshThreads(true).build()) {
      Set<Thread> threads = threadsOfAThousandGoroutines(fresh);
      assertEquals(1_000, threads.size());
      for (Thread thread : threads) {
        thread.join();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void nothingThatABodyLeavesShowsInTheNext(boolean backToBack) throws Exception {
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    Set<Thread> dirtied = ConcurrentHashMap.newKeySet();
    AtomicInteger reuses = new AtomicInteger();
    Callable<Object> checkThenDirty =
        () -> {
          Thread thread = Thread.currentThread();
          assertNull(LOCAL.get());
          assertNull(INHERITABLE.get());
          assertFalse(SCOPED.isBound());
          assertFalse(thread.isInterrupted());
          assertEquals("", thread.getName());
          assertSame(loader, thread.getContextClassLoader());
          assertInstanceOf(ThreadGroup.class, thread.getUncaughtExceptionHandler());
          assertNull(LockSupport.getBlocker(thread));
          reuses.addAndGet(dirtied.add(thread) ? 0 : 1);
          ScopedValue.where(SCOPED, "dirt").run(() -> LOCAL.set(SCOPED.get()));
          INHERITABLE.set("dirt");
          thread.setName("dirt");
          thread.setContextClassLoader(new ClassLoader() {});
          thread.setUncaughtExceptionHandler((unused, unused2) -> {});
          LockSupport.setCurrentBlocker("dirt");
          thread.interrupt();
          return null;
        };
    for (int round = 0; round < 20; round++) {
      if (backToBack) {
        for (Task<Object> task :
            scheduler.call(() -> List.of(Go.async(checkThenDirty), Go.async(checkThenDirty)))) {
          task.await();
        }
      } else {
        scheduler.call(checkThenDirty);
      }
    }
    assertTrue(reuses.get() > 0);
  }

  @Test
  void aStackRetiresAfterAPanic() throws Exception {
    CompletableFuture<Thread> thread = new CompletableFuture<>();
    scheduler.spawn(
        () -> {
          thread.complete(Thread.currentThread());
          throw new IOException();
        });
    assertTrue(thread.get().join(Duration.ofDays(1)));
  }

  @Test
  void aStackRetiresAfterACancel() throws Exception {
    CompletableFuture<Thread> thread = new CompletableFuture<>();
    Semaphore cancelled = new Semaphore(0);
    Goroutine goroutine =
        scheduler.spawn(
            () -> {
              thread.complete(Thread.currentThread());
              cancelled.acquireUninterruptibly();
            });
    goroutine.cancel();
    cancelled.release();
    assertTrue(thread.get().join(Duration.ofDays(1)));
  }

  @Test
  void theThreadHasTheGoroutinesName() throws Exception {
    CompletableFuture<String> name = new CompletableFuture<>();
    scheduler.spawn("mailer", () -> name.complete(Thread.currentThread().getName()));
    assertEquals("mailer", name.get());
  }

  @Test
  void inheritableThreadLocalsAreCopiedAtTheSpawn() throws Exception {
    Callable<String> grandchildsValue = () -> Go.async(INHERITABLE::get).await();
    Task<String> task;
    try {
      INHERITABLE.set("at the spawn");
      task = scheduler.async(grandchildsValue);
      INHERITABLE.set("later");
      assertEquals("at the spawn", task.await());
    } finally {
      INHERITABLE.remove();
    }
    assertNull(scheduler.call(grandchildsValue));
  }

  @Test
  void theContextClassLoaderIsTheSpawners() throws Exception {
    Callable<ClassLoader> loader = () -> Thread.currentThread().getContextClassLoader();
    scheduler.run(
        () -> {
          for (ClassLoader own : Arrays.asList(new ClassLoader() {}, null, new ClassLoader() {})) {
            Thread.currentThread().setContextClassLoader(own);
            assertSame(own, Go.async(loader).await());
          }
        });
  }

  @Test
  void aGoroutineThatWaitsForAnotherLendsItNeitherLocksNorBindings() throws Exception {
    ReentrantLock lock = new ReentrantLock();
    Callable<Boolean> seesParent =
        () -> lock.isHeldByCurrentThread() || SCOPED.isBound() || LOCAL.get() != null;
    scheduler.run(
        () -> {
          LOCAL.set("parent");
          lock.lock();
          try {
            Body waits = () -> assertFalse(Go.async(seesParent).await());
            ScopedValue.where(SCOPED, "parent").run(waits);
          } finally {
            lock.unlock();
          }
        });
  }

  @Test
  void anOpenStructuredTaskScopeIsClosedAndItsStackRetires() throws Exception {
    // By reflection, since the class is a preview.
    Class<?> scopes = Class.forName("java.util.concurrent.StructuredTaskScope");
    Callable<Thread> leaveOpen =
        () -> {
          if (scopes.isInterface()) {
            scopes.getMethod("open").invoke(null);
          } else {
            scopes.getConstructor().newInstance(); // JDK 21.
          }
          return Thread.currentThread();
        };
    assertTrue(scheduler.call(leaveOpen).join(Duration.ofDays(1)));
  }

  private static Set<Thread> threadsOfAThousandGoroutines(Scheduler on) throws Exception {
    Set<Thread> threads = ConcurrentHashMap.newKeySet();
    on.run(
        () -> {
          WaitGroup group = new WaitGroup();
          for (int i = 0; i < 1_000; i++) {
            group.spawn(() -> threads.add(Thread.currentThread()));
          }
          group.await();
        });
    return threads;
  }
}
