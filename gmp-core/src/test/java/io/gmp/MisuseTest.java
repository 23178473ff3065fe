package io.gmp;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** Bad input gets an exception that names the cause, and changes nothing. */
final class MisuseTest {
  @AutoClose private final Scheduler scheduler = Scheduler.builder().maxProcs(2).build();

  @Test
  void nulls() throws Exception {
    Scheduler.Builder builder = Scheduler.builder();
    Goroutine finished = scheduler.spawn(() -> {});
    finished.join();
    refusesNull("body", () -> scheduler.spawn((Body) null));
    refusesNull("body", () -> scheduler.spawn((Runnable) null));
    refusesNull("body", () -> scheduler.spawn("name", null));
    refusesNull("name", () -> scheduler.spawn(null, () -> {}));
    refusesNull("callable", () -> scheduler.async(null).await());
    refusesNull("callable", () -> scheduler.call(null));
    refusesNull("body", () -> scheduler.run(null));
    refusesNull("duration", () -> scheduler.close(null));
    refusesNull("duration", () -> finished.join(null));
    refusesNull("duration", () -> Go.sleep(null));
    refusesNull("call", () -> Go.blocking(null));
    refusesNull("action", () -> Go.runBlocking(null));
    refusesNull("body", () -> Go.main(null));
    refusesNull("name", () -> builder.name(null));
    refusesNull("slice", () -> builder.timeSlice(null));
    refusesNull("handler", () -> builder.onPanic(null));
    refusesNull("propagator", () -> builder.propagate(null));
    assertEquals(1, scheduler.call(Go::numGoroutine));
  }

  @Test
  void settingsOutOfRange() {
    Scheduler.Builder builder = Scheduler.builder().maxProcs(3);
    outOfRange("maxProcs must be from 1 to 1024: 0", () -> builder.maxProcs(0));
    outOfRange("maxProcs", () -> builder.maxProcs(-1));
    outOfRange("maxProcs", () -> builder.maxProcs(1025));
    outOfRange("maxProcs", () -> scheduler.maxProcs(1025));
    outOfRange("maxThreads", () -> builder.maxThreads(0));
    outOfRange("maxOverrun", () -> builder.maxOverrun(-1));
    outOfRange("maxStack", () -> builder.maxStack((256 << 10) - 1));
    outOfRange("maxStack", () -> builder.maxStack((1L << 30) + 1));
    outOfRange("timeSlice", () -> builder.timeSlice(Duration.ofMillis(-10)));
    outOfRange("timeSlice", () -> builder.timeSlice(Duration.ofNanos(999_999)));
    assertEquals(2, scheduler.maxProcs());
    try (Scheduler built = builder.build()) {
      assertEquals(3, built.maxProcs());
    }
  }

  @Test
  void settingsAtTheirLimitsWork() throws Exception {
    Scheduler.Builder least =
        Scheduler.builder()
            .name("")
            .maxProcs(1)
            .maxOverrun(0)
            .maxStack(256 << 10)
            .timeSlice(Duration.ofMillis(1));
    Scheduler.Builder most =
        Scheduler.builder()
            .maxProcs(1024)
            .maxThreads(Integer.MAX_VALUE)
            .maxOverrun(Integer.MAX_VALUE)
            .maxStack(1L << 30)
            .timeSlice(Duration.ofSeconds(Long.MAX_VALUE));
    for (Scheduler.Builder builder : List.of(least, most)) {
      try (Scheduler extreme = builder.build()) {
        extreme.run(() -> Go.sleep(Duration.ofMillis(1)));
        assertEquals(7, extreme.call(() -> Go.async(() -> 7).await()));
      }
    }
  }

  @Test
  void callsFromTheWrongPlace() throws Exception {
    wrongState("outside a goroutine", Go::exit);
    wrongState("outside a goroutine", Go::lockOSThread);
    wrongState("default scheduler", () -> Go.scheduler().close());
    wrongState("default scheduler", () -> Go.scheduler().close(Duration.ZERO));
    wrongState("already exists", () -> Scheduler.builder().buildDefault());
    scheduler.run(
        () -> {
          wrongState("from inside", scheduler::close);
          wrongState("from inside", () -> scheduler.close(Duration.ZERO));
          wrongState("from a goroutine", () -> Go.main(() -> {}));
        });
    assertEquals(1, scheduler.call(() -> 1));
    assertEquals(1, Go.async(() -> 1).await());
  }

  @Test
  void otherCallsWorkOnAPlainThread() throws Exception {
    Go.gosched();
    Go.checkpoint();
    Go.unlockOSThread();
    long start = System.nanoTime();
    Go.sleep(Duration.ofMillis(2));
    assertTrue(System.nanoTime() - start >= 2_000_000);
    assertSame(Thread.currentThread(), Go.blocking(Thread::currentThread));
  }

  @Test
  void aPropagatorThatFailsSpawnsNothing() {
    try (Scheduler broken = Scheduler.builder().propagate(unused -> null).build()) {
      refusesNull("propagate", () -> broken.spawn(() -> {}));
      refusesNull("propagate", () -> broken.call(() -> 1));
      assertEquals(0, broken.numGoroutine());
    }
  }

  private static void refusesNull(String cause, Executable call) {
    refuses(NullPointerException.class, cause, call);
  }

  private static void outOfRange(String cause, Executable call) {
    refuses(IllegalArgumentException.class, cause, call);
  }

  private static void wrongState(String cause, Executable call) {
    refuses(IllegalStateException.class, cause, call);
  }

  private static void refuses(Class<? extends Exception> type, String cause, Executable call) {
    String message = assertThrows(type, call).getMessage();
    assertTrue(message.contains(cause), message);
  }
}
