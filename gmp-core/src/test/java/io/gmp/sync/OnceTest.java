package io.gmp.sync;

import static io.gmp.sync.Goroutines.runAll;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import java.time.Duration;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class OnceTest {
  private final Once once = new Once();
  private int runs;

  @Test
  void everyCallerSeesTheOneRun() throws InterruptedException {
    Runnable slow =
        () -> {
          Go.gosched();
          runs++;
        };
    runAll(
        20,
        unused ->
            () -> {
              once.run(slow);
              assertEquals(1, runs);
            });
  }

  @Test
  void aFailureCountsAsDoneAndReachesOneCaller() {
    assertThrows(NumberFormatException.class, () -> once.run(() -> runs = Integer.parseInt("")));
    once.run(() -> runs++);
    assertEquals(0, runs);
  }

  @Test
  void aCheckedFailureIsWrappedAndAnInterruptKeepsItsFlag() {
    Thread.currentThread().interrupt();
    var thrown =
        assertThrows(CompletionException.class, () -> once.run(() -> Go.sleep(Duration.ofDays(1))));
    assertInstanceOf(InterruptedException.class, thrown.getCause());
    assertTrue(Thread.interrupted());
    once.run(() -> runs++);
    assertEquals(0, runs);
  }

  @Test
  void misuseThrows() {
    assertThrows(NullPointerException.class, () -> once.run(null));
    assertThrows(IllegalStateException.class, () -> once.run(() -> once.run(() -> runs++)));
    assertEquals(0, runs);
  }

  @Test
  void aValueIsComputedOnceEvenIfNull() {
    Supplier<String> value = Once.value(() -> runs++ == 0 ? null : "again");
    assertEquals(0, runs);
    assertNull(value.get());
    assertNull(value.get());
  }

  @Test
  void aValueRepeatsItsFailure() {
    Supplier<Integer> value = Once.value(() -> 1 / runs++);
    var first = assertThrows(ArithmeticException.class, value::get);
    assertSame(first, assertThrows(ArithmeticException.class, value::get));
  }
}
