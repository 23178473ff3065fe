package io.gmp.context;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Scheduler;
import io.gmp.chan.Received;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Seeded random trees, compared after every step with a model that recurses up to the root. */
class ContextModelTest {
  private static final Instant FUTURE = Instant.parse("3000-01-01T00:00:00Z");
  private static final List<Context.Key<Integer>> KEYS =
      List.of(Context.Key.of("a"), Context.Key.of("b"));

  /** A null cause stands for the error itself. */
  private record End(int step, boolean expired, Throwable cause) {}

  private static final class Model {
    Context real;
    Model parent;
    boolean detached;
    Instant ownDeadline;
    End ownEnd;
    Context.Key<Integer> key;
    int born;

    End end() {
      End inherited = parent == null || detached ? null : parent.end();
      return ownEnd == null || (inherited != null && inherited.step < ownEnd.step)
          ? inherited
          : ownEnd;
    }

    Instant deadline() {
      Instant inherited = parent == null || detached ? null : parent.deadline();
      return ownDeadline == null || (inherited != null && inherited.isBefore(ownDeadline))
          ? inherited
          : ownDeadline;
    }

    Integer value(Context.Key<Integer> wanted) {
      if (wanted.equals(key)) {
        return born;
      }
      return parent == null ? null : parent.value(wanted);
    }
  }

  private record Callback(Model on, Context.Registration registration, AtomicInteger runs) {}

  @Test
  void agreesWithTheModel() throws InterruptedException {
    Map<AtomicInteger, Integer> expectedRuns = new HashMap<>();
    var scheduler = Scheduler.builder().build();
    for (int seed = 0; seed < 200; seed++) {
      var random = new SplittableRandom(seed);
      try {
        scheduler.run(() -> play(random, expectedRuns));
      } catch (AssertionError e) {
        throw new AssertionError("seed " + seed, e);
      }
    }
    assertTrue(scheduler.close(Duration.ofHours(1)));
    assertEquals(Set.of(0, 1), Set.copyOf(expectedRuns.values()));
    expectedRuns.forEach((runs, expected) -> assertEquals(expected, runs.get()));
  }

  private static void play(SplittableRandom random, Map<AtomicInteger, Integer> expectedRuns) {
    var background = new Model();
    background.real = Context.background();
    var models = new ArrayList<>(List.of(background));
    var callbacks = new ArrayList<Callback>();
    for (int step = 0; step < 60; step++) {
      Model model = models.get(models.size() - 1 - random.nextInt(Math.min(models.size(), 12)));
      switch (random.nextInt(10)) {
        case 0, 1 -> cancel(model, step, random.nextBoolean() ? new IOException() : null);
        case 2 -> {
          var runs = new AtomicInteger();
          callbacks.add(new Callback(model, model.real.afterFunc(runs::incrementAndGet), runs));
        }
        case 3 -> {
          if (!callbacks.isEmpty()) {
            stop(callbacks.remove(random.nextInt(callbacks.size())), expectedRuns);
          }
        }
        default -> models.add(derive(model, step, random));
      }
      models.forEach(each -> compare(each, random.nextInt(20) == 0));
    }
    callbacks.forEach(callback -> stop(callback, expectedRuns));
    models.forEach(model -> cancel(model, Integer.MAX_VALUE, null));
  }

  private static Model derive(Model parent, int step, SplittableRandom random) {
    var child = new Model();
    child.parent = parent;
    child.born = step;
    switch (random.nextInt(12)) {
      case 0, 1 -> {
        child.detached = true;
        child.real = parent.real.withoutCancel();
      }
      case 2, 3, 4 -> {
        child.key = KEYS.get(random.nextInt(KEYS.size()));
        child.real = parent.real.withValue(child.key, step);
      }
      case 5, 6 -> {
        child.ownDeadline = FUTURE.plusSeconds(random.nextInt(4));
        child.real = parent.real.withDeadline(child.ownDeadline, new IOException("never used"));
      }
      case 7 -> {
        child.ownDeadline = Instant.EPOCH;
        child.ownEnd = new End(step, true, new IOException());
        child.real = parent.real.withDeadline(Instant.EPOCH, child.ownEnd.cause);
      }
      default -> child.real = parent.real.withCancel();
    }
    return child;
  }

  private static void cancel(Model model, int step, Throwable cause) {
    if (model.real instanceof CancelContext cancellable) {
      if (cause == null) {
        cancellable.cancel();
      } else {
        cancellable.cancel(cause);
      }
      if (model.ownEnd == null) {
        model.ownEnd = new End(step, false, cause);
      }
    }
  }

  private static void stop(Callback callback, Map<AtomicInteger, Integer> expectedRuns) {
    boolean inTime = callback.on.end() == null;
    assertEquals(inTime, callback.registration.stop());
    expectedRuns.put(callback.runs, inTime ? 0 : 1);
  }

  /** Asks for the channel only now and then, since it is made on demand. */
  private static void compare(Model model, boolean withChannel) {
    Context real = model.real;
    End end = model.end();
    if (withChannel) {
      assertEquals(end != null, real.done().tryReceive() instanceof Received.Closed<?>);
    }
    assertEquals(end != null, real.isDone());
    assertEquals(end != null, real.err() != null);
    assertEquals(end != null && end.expired, real.err() instanceof DeadlineExceededException);
    assertSame(end == null || end.cause == null ? real.err() : end.cause, real.cause());
    assertEquals(model.deadline(), real.deadline());
    KEYS.forEach(key -> assertEquals(model.value(key), real.value(key)));
  }
}
