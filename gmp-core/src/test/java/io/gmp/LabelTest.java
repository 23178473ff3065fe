package io.gmp;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.diag.Diagnostics;
import io.gmp.internal.sched.G;
import io.gmp.testing.Await;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@link Go#withLabel}: its scope, who inherits, and its limits. */
class LabelTest {
  private static final Map<String, String> ACME = Map.of("tenant", "acme");
  private static final ThreadLocal<String> INHERITED = new InheritableThreadLocal<>();

  private final Scheduler scheduler = Scheduler.builder().maxProcs(2).build();

  @AfterEach
  void close() {
    scheduler.close();
  }

  /** Returns the caller's labels as diagnostics show them. */
  private Map<String, String> own() {
    long id = G.current().id();
    return Diagnostics.of(scheduler).goroutines().stream()
        .filter(info -> info.id() == id)
        .findAny()
        .orElseThrow()
        .labels();
  }

  @ParameterizedTest
  @EnumSource
  void everyKindOfChildInherits(PropagateTest.Kind kind) throws Exception {
    for (boolean ownThread : new boolean[] {false, true}) {
      var seen = new CompletableFuture<Map<String, String>>();
      scheduler.run(
          () -> {
            if (ownThread) {
              INHERITED.set("present");
            }
            Go.withLabel(
                "tenant",
                "acme",
                () -> {
                  kind.start.accept(() -> seen.complete(own()));
                  return null;
                });
          });
      assertEquals(ACME, seen.get());
    }
  }

  @Test
  void labelsNestAndEndWithTheirCall() throws Exception {
    scheduler.run(
        () -> {
          Go.withLabel(
              "tenant",
              "acme",
              () -> {
                assertEquals(Map.of("tenant", "acme", "a", ""), Go.withLabel("a", "", this::own));
                assertEquals(Map.of("tenant", "b"), Go.withLabel("tenant", "b", this::own));
                Call<Object, IOException> failing =
                    () -> {
                      throw new IOException();
                    };
                assertThrows(IOException.class, () -> Go.withLabel("c", "d", failing));
                assertEquals(ACME, own());
                return null;
              });
          assertEquals(Map.of(), own());
          assertEquals(Map.of(), Go.async(this::own).await());
        });
  }

  @Test
  void aPlainThreadLabelsItsChildren() throws Exception {
    assertEquals(ACME, Go.withLabel("tenant", "acme", () -> scheduler.call(this::own)));
    assertEquals(Map.of(), scheduler.call(this::own));
  }

  @Test
  void aLabelledChildStillGetsTheClassLoader() throws Exception {
    ClassLoader loader = new ClassLoader() {};
    scheduler.run(
        () -> {
          Thread.currentThread().setContextClassLoader(loader);
          Task<ClassLoader> child =
              Go.withLabel(
                  "a", "b", () -> Go.async(() -> Thread.currentThread().getContextClassLoader()));
          assertSame(loader, child.await());
        });
  }

  /** Below the first few forks a second half is offered late, by some deeper fork. */
  @Test
  void aPieceForkedBeforeALabelDoesNotGetIt() throws Exception {
    var finished = new AtomicInteger();
    var labelled = new AtomicInteger();
    Body second =
        () -> {
          labelled.addAndGet(G.current().labels().asMap().size());
          finished.incrementAndGet();
        };
    Call<Object, RuntimeException> innermost =
        () -> {
          for (int i = 0; i < 20; i++) {
            int before = finished.get();
            Parallel.invoke(
                () -> Await.until(() -> finished.get() > before), finished::incrementAndGet);
          }
          return null;
        };
    scheduler.run(() -> forkDown(100, () -> Go.withLabel("a", "b", innermost), second));
    assertEquals(0, labelled.get());
  }

  private static void forkDown(int depth, Body last, Body second) throws Exception {
    if (depth == 0) {
      last.execute();
    } else {
      Parallel.invoke(() -> forkDown(depth - 1, last, second), second);
    }
  }

  @Test
  void limitsAreNamed() throws Exception {
    assertEquals(1, Go.withLabel("k".repeat(256), "v".repeat(16_384), () -> 1));
    assertEquals(0, nest(128));
    assertRefused("256", () -> Go.withLabel("", "v", () -> 1));
    assertRefused("256", () -> Go.withLabel("k".repeat(257), "v", () -> 1));
    assertRefused("16384", () -> Go.withLabel("k", "v".repeat(16_385), () -> 1));
    assertRefused("128", () -> nest(129));
    assertThrows(NullPointerException.class, () -> Go.withLabel("k", null, () -> 1));
    assertEquals(Map.of(), scheduler.call(this::own));
  }

  private static int nest(int keys) throws InterruptedException {
    return keys == 0 ? 0 : Go.withLabel("k" + keys, "v", () -> nest(keys - 1));
  }

  private static void assertRefused(String limit, Body call) {
    String message = assertThrows(IllegalArgumentException.class, call::execute).getMessage();
    assertTrue(message.contains(limit), message);
  }
}
