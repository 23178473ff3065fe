package io.gmp.sync;

import static io.gmp.sync.Goroutines.park;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.Test;

class SingleFlightTest {
  private final SingleFlight<String, String> flights = new SingleFlight<>();
  private final WaitGroup gate = new WaitGroup();

  SingleFlightTest() {
    gate.add(1);
  }

  private Goroutines.Blocked lead(Callable<String> work) {
    return park(
        () ->
            flights.call(
                "key",
                () -> {
                  gate.await();
                  return work.call();
                }));
  }

  private Goroutines.Blocked follow(String expected) {
    return park(() -> assertEquals(expected, flights.call("key", () -> "follower's")));
  }

  @Test
  void overlappingCallsShareAResultThatIsNotCached() throws InterruptedException {
    lead(() -> "leader's");
    var followers = List.of(follow("leader's"), follow("leader's"));
    assertNull(flights.call("other", () -> null));
    gate.done();
    for (var follower : followers) {
      follower.succeeds();
    }
    assertEquals("fresh", flights.call("key", () -> "fresh"));
  }

  @Test
  void allGetTheFailure() throws InterruptedException {
    var failure = new IOException();
    var leader =
        lead(
            () -> {
              throw failure;
            });
    var follower = follow("nothing");
    gate.done();
    for (var caller : List.of(leader, follower)) {
      assertSame(failure, assertInstanceOf(CompletionException.class, caller.end()).getCause());
    }
    assertThrows(
        NumberFormatException.class, () -> flights.call("key", () -> "" + Long.valueOf("")));
  }

  @Test
  void aForgottenFlightDoesNotDisturbItsSuccessor() throws InterruptedException {
    var forgotten = lead(() -> "first");
    flights.forget("key");
    lead(() -> "second");
    assertInstanceOf(InterruptedException.class, forgotten.interrupt());
    var follower = follow("second");
    gate.done();
    follower.succeeds();
  }

  @Test
  void anInterruptConcernsOneCaller() throws InterruptedException {
    var leader = lead(() -> "leader's");
    var quitter = follow("nothing");
    var follower = follow("follower's");
    assertInstanceOf(InterruptedException.class, quitter.interrupt());
    assertInstanceOf(InterruptedException.class, leader.interrupt());
    follower.succeeds();
  }

  @Test
  void askingForOnesOwnKeyThrows() throws InterruptedException {
    assertThrows(
        IllegalStateException.class,
        () -> flights.call("key", () -> flights.call("key", () -> "inner")));
    assertEquals("usable", flights.call("key", () -> "usable"));
  }
}
