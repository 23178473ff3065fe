package io.gmp.docs;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.HOURS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Task;
import io.gmp.chan.Chan;
import io.gmp.context.Context;
import io.gmp.context.DeadlineExceededException;
import io.gmp.sim.Simulation;
import io.gmp.time.Time;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** The code of docs/testing.md. */
class TestingPageTest {
  @Test
  void givesUpAtTheDeadline() throws Exception {
    Simulation.run(
        () -> {
          Chan<String> replies = Chan.unbuffered();
          Instant start = Time.now();
          try (var context = Context.background().withTimeout(ofHours(1))) {
            assertThrows(DeadlineExceededException.class, () -> context.call(replies::receive));
          }
          assertEquals(ofHours(1), start.until(Time.now()));
        });
  }

  @Test
  void settling() throws Exception {
    Simulation.explore(
        20,
        () -> {
          Chan<String> jobs = Chan.unbuffered();
          Task<String> worker = Go.async(jobs::receive);
          Simulation.settle();
          assertFalse(worker.isDone());
          jobs.send("job");
          Simulation.settle();
          assertTrue(worker.isDone());
        });
  }

  private static void ask(Chan<String> replies) throws InterruptedException {
    Go.spawn(
        "backend",
        () -> {
          Go.sleep(ofSeconds(Simulation.random().nextInt(70)));
          replies.send("pong");
        });
    replies.tryReceive(ofMinutes(1));
    Go.sleep(ofHours(1)); // Lets the backend finish: the clock stops when the body returns.
  }

  private static void search() throws Exception {
    Simulation.explore(1000, () -> ask(Chan.unbuffered()));
  }

  @Test
  void theLeakGivesTheReportThatThePageShows() throws IOException {
    String report = assertThrows(AssertionError.class, TestingPageTest::search).getMessage();
    String page = Files.readString(Path.of("../testing.md"));
    int start = page.indexOf("leak: ");
    for (String line : page.substring(start, page.indexOf("```", start)).lines().toList()) {
      assertTrue(report.contains(line.replace("...", "")), () -> line + " is not in " + report);
    }
  }

  @Test
  void aBufferMendsTheLeak() throws Exception {
    Simulation.explore(1000, () -> ask(Chan.buffered(1)));
  }

  @Test
  void aRaceInUnwovenCodeIsFoundOnlyAtACheckpoint() throws Exception {
    Simulation.explore(200, () -> countTwice(count -> count.set(count.get() + 1)));
    assertThrows(
        AssertionError.class,
        () -> Simulation.explore(200, () -> countTwice(TestingPageTest::addAcrossACheckpoint)));
  }

  private static void addAcrossACheckpoint(AtomicInteger count) {
    int seen = count.get();
    Go.checkpoint();
    count.set(seen + 1);
  }

  private static void countTwice(Consumer<AtomicInteger> add) throws InterruptedException {
    var count = new AtomicInteger();
    Go.spawn(() -> add.accept(count));
    Go.spawn(() -> add.accept(count));
    Simulation.settle();
    assertEquals(2, count.get());
  }

  @Test
  void anExecutorsTimeoutsFollowTheVirtualClock() throws Exception {
    Simulation.explore(
        20,
        () -> {
          Instant start = Time.now();
          try (var executor = Go.scheduler().newExecutor()) {
            Future<?> slow = executor.submit((Body) () -> Go.sleep(ofHours(3)));
            assertThrows(TimeoutException.class, () -> slow.get(1, HOURS));
            executor.shutdown();
            assertFalse(executor.awaitTermination(1, HOURS));
            assertEquals(ofHours(2), start.until(Time.now()));
          }
          assertEquals(ofHours(3), start.until(Time.now()));
        });
  }
}
