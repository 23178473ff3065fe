package io.gmp.adoption;

import static io.gmp.testing.ChildProgram.Result.success;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Scheduler;
import io.gmp.testing.ChildProgram;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;

/**
 * Adoption changes the whole JVM, so its checks run in another. They are the public static methods
 * of one class, and share that JVM.
 */
final class Adopting {
  private static final String CHECKS = "checks";

  private Adopting() {}

  /** Runs every check of {@code checks} after adoption, on a default scheduler with two Ps. */
  static void assertAllPass(Class<?> checks, String... flags) throws Exception {
    String[] all =
        Stream.concat(Stream.of(flags), Stream.of("-D" + CHECKS + "=" + checks.getName()))
            .toArray(String[]::new);
    List<String> names = checksOf(checks).stream().map(Method::getName).toList();
    assertTrue(names.size() > 0);
    assertEquals(success(String.join(" ", names)), ChildProgram.run(Adopting.class, all));
  }

  private static List<Method> checksOf(Class<?> checks) {
    return Stream.of(checks.getDeclaredMethods())
        .filter(method -> Modifier.isPublic(method.getModifiers()))
        .sorted(Comparator.comparing(Method::getName))
        .toList();
  }

  public static void main(String[] args) throws Exception {
    Scheduler.builder().maxProcs(2).buildDefault();
    Go.adoptVirtualThreads();
    for (Method check : checksOf(Class.forName(System.getProperty(CHECKS)))) {
      System.out.println(check.getName());
      check.invoke(null);
    }
  }

  /** Returns what {@code code} returns on a new virtual thread. */
  static <T> T onVirtualThread(Callable<T> code) throws Exception {
    FutureTask<T> task = new FutureTask<>(code);
    Thread.startVirtualThread(task).join();
    return task.get();
  }

  static boolean isGoroutine() {
    return Go.current() != null;
  }
}
