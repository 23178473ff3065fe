package io.gmp.adoption;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.testing.Await;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.reflect.InvocationTargetException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
import jdk.management.VirtualThreadSchedulerMXBean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;

/** The parts of the JDK, all newer than 21, that start virtual threads or report on them. */
@EnabledForJreRange(min = JRE.JAVA_25)
final class StructuredCodeTest {
  @Test
  void allChecksPass() throws Exception {
    Adopting.assertAllPass(Checks.class);
  }

  /** A {@code StructuredTaskScope}, which as a preview cannot be named here. */
  private static final class Scope {
    private final Class<?> type = Class.forName("java.util.concurrent.StructuredTaskScope");
    private final AutoCloseable scope = (AutoCloseable) type.getMethod("open").invoke(null);

    Scope() throws ReflectiveOperationException {}

    Supplier<?> fork(Callable<?> task) throws ReflectiveOperationException {
      return (Supplier<?>) type.getMethod("fork", Callable.class).invoke(scope, task);
    }

    void joinAndClose() throws Exception {
      try (scope) {
        type.getMethod("join").invoke(scope);
      }
    }
  }

  static final class Checks {
    private static final ScopedValue<String> USER = ScopedValue.newInstance();

    public static void aScopesSubtasksAreGoroutinesThatSeeItsScopedValues() throws Exception {
      Callable<Object> inner = () -> List.of(USER.get(), Adopting.isGoroutine());
      Object seen = ScopedValue.where(USER, "ada").call(() -> inScope(() -> inScope(inner)));
      assertEquals(List.of("ada", true), seen);
    }

    private static Object inScope(Callable<Object> task) throws Exception {
      Scope scope = new Scope();
      Supplier<?> subtask = scope.fork(task);
      scope.joinAndClose();
      return subtask.get();
    }

    public static void aFailedSubtaskCancelsTheOthers() throws Exception {
      Scope scope = new Scope();
      CountDownLatch started = new CountDownLatch(1);
      AtomicBoolean interrupted = new AtomicBoolean();
      scope.fork(
          () -> {
            started.countDown();
            assertThrows(InterruptedException.class, () -> Thread.sleep(Duration.ofDays(1)));
            return interrupted.getAndSet(true);
          });
      scope.fork(
          () -> {
            started.await();
            throw new IOException();
          });
      Throwable failed = assertThrows(InvocationTargetException.class, scope::joinAndClose);
      assertInstanceOf(IOException.class, failed.getCause().getCause());
      assertTrue(interrupted.get());
    }

    public static void mapConcurrentMapsOnGoroutines() {
      assertEquals(
          List.of("1 true", "2 true", "3 true"),
          Stream.of(1, 2, 3)
              .gather(Gatherers.mapConcurrent(2, i -> i + " " + Adopting.isGoroutine()))
              .toList());
    }

    public static void theJdksBeanReportsAndResizesTheDefaultScheduler() throws Exception {
      var bean = ManagementFactory.getPlatformMXBean(VirtualThreadSchedulerMXBean.class);
      assertEquals(2, bean.getParallelism());
      assertThrows(IllegalArgumentException.class, () -> bean.setParallelism(0));
      bean.setParallelism(1);
      assertEquals(1, Go.maxProcs());
      Await.until(() -> Go.numGoroutine() == 0);
      // An overrun could take the P from the reader, so it tries until it has a quiet reading.
      Callable<List<Number>> read =
          () -> {
            Thread.startVirtualThread(() -> {});
            return List.of(bean.getMountedVirtualThreadCount(), bean.getQueuedVirtualThreadCount());
          };
      while (!Adopting.onVirtualThread(read).equals(List.of(1, 1L))) {}
      assertTrue(bean.getPoolSize() >= 1);
      Await.until(() -> bean.getMountedVirtualThreadCount() == 0);
    }
  }
}
