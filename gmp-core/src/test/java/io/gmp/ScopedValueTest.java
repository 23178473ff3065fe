package io.gmp;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import io.gmp.context.Context;
import io.gmp.sync.ErrGroup;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Goroutines that their caller waits for see its scoped values. */
final class ScopedValueTest {
  private static final ScopedValue<String> USER = ScopedValue.newInstance();

  private final List<String> seen = new CopyOnWriteArrayList<>();

  @AutoClose private final Scheduler scheduler = Scheduler.builder().maxProcs(2).build();

  /** Waits, so that an idle P takes the other pieces. */
  private boolean look() throws InterruptedException {
    Go.sleep(Duration.ofNanos(200_000));
    return seen.add(USER.orElse("nobody"));
  }

  private static void as(String user, Body body) {
    ScopedValue.where(USER, user).run(body);
  }

  private void tree(int depth) throws InterruptedException {
    if (depth == 0) {
      look();
    } else {
      Parallel.invoke(() -> tree(depth - 1), () -> tree(depth - 1));
    }
  }

  @Test
  void everyPieceSeesThem() throws Exception {
    Body calls =
        () -> {
          tree(7);
          Parallel.forEach(0, 64, index -> look());
          Parallel.map(Collections.nCopies(8, 0), 4, element -> look());
        };
    scheduler.run(() -> as("ada", calls));
    as("ada", calls);
    assertEquals(Collections.nCopies(400, "ada"), seen);
  }

  @Test
  void aPieceDoesNotSeeWhatItsSiblingBinds() throws Exception {
    scheduler.run(() -> nest(100));
    assertEquals(List.of(), seen);
  }

  /** Deep enough that most second halves are not offered at their own fork. */
  private void nest(int depth) throws InterruptedException {
    String outer = USER.orElse("nobody");
    if (depth == 0) {
      Go.sleep(Duration.ofMillis(5));
      return;
    }
    Parallel.invoke(
        () -> as("level " + depth, () -> nest(depth - 1)),
        () -> {
          if (!USER.orElse("nobody").equals(outer)) {
            seen.add(outer + " saw " + USER.orElse("nobody"));
          }
        });
  }

  @Test
  void aMemberSeesThoseOfItsSpawnAndLeavesNoneOnItsThread() throws Exception {
    try (Scheduler single = Schedulers.cooperative().build()) {
      single.run(
          () -> {
            try (var group = ErrGroup.of(Context.background())) {
              as("ada", () -> group.spawn(this::look));
              group.await();
            }
            assertFalse(Go.async(USER::isBound).await());
          });
    }
    assertEquals(List.of("ada"), seen);
  }
}
