package io.gmp.chan;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Schedulers;
import io.gmp.Task;
import io.gmp.testing.Await;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class SelectTest {
  private final Select select = new Select();
  private final Chan<Integer> a = Chan.unbuffered();
  private final Chan<Integer> b = Chan.unbuffered();
  private final AtomicReference<Object> outcome = new AtomicReference<>();

  private Goroutine parkInSelect() {
    Goroutine owner =
        Go.spawn(
            () -> {
              try {
                outcome.set(select.await());
              } catch (InterruptedException | ClosedChanException e) {
                outcome.set(e.getClass());
              }
            });
    Await.parked(owner);
    return owner;
  }

  /** Pairs of successive choices, so that taking turns fails as surely as a bias does. */
  @Test
  void readyCasesAreChosenUniformlyAndIndependently() throws Exception {
    a.close();
    select.receive(b);
    var ready = new ArrayList<Select.Case>(List.of(select.receive(a)));
    select.receive(a).enabled(false);
    select.receive(b);
    ready.addAll(List.of(select.receive(a), select.receive(a)));
    int[] pairs = new int[9];
    for (int i = 0; i < 90_000; i++) {
      pairs[3 * ready.indexOf(select.await()) + ready.indexOf(select.poll())]++;
    }
    for (int count : pairs) {
      assertEquals(10_000, count, 750); // Eight standard deviations.
    }
  }

  @Test
  void aNewSelectIsUniformToo() {
    a.close();
    int firsts = 0;
    for (int i = 0; i < 10_000; i++) {
      var fresh = new Select();
      var first = fresh.receive(a);
      fresh.receive(a);
      firsts += fresh.poll() == first ? 1 : 0;
    }
    assertEquals(5_000, firsts, 400);
  }

  @Test
  void aParkedSelectTakesOneElementAndLeavesTheOtherQueues() throws Exception {
    var fromA = select.receive(a);
    var fromB = select.receive(b.receiveOnly());
    Goroutine owner = parkInSelect();
    b.send(2);
    assertEquals(Sent.FULL, a.trySend(1));
    owner.join();
    assertSame(fromB, outcome.get());
    assertEquals(2, fromB.value());
    assertFalse(fromA.closed());
    assertEquals(
        "no value: this case was not chosen",
        assertThrows(IllegalStateException.class, fromA::value).getMessage());
    assertNull(select.poll());
    assertThrows(IllegalStateException.class, fromB::value);
  }

  @Test
  void aCloseChoosesAReceiveCase() throws Exception {
    var first = select.receive(a);
    var second = select.receive(a);
    Goroutine owner = parkInSelect();
    a.close();
    owner.join();
    assertTrue(first.closed() ^ second.closed());
    var chosen = first.closed() ? first : second;
    assertSame(chosen, outcome.get());
    assertEquals(
        "no value: the channel is closed",
        assertThrows(IllegalStateException.class, chosen::value).getMessage());
  }

  @Test
  void aSendCaseOffersItsElementOnce() throws Exception {
    Chan<Integer> out = Chan.buffered(5);
    var send = select.send(out);
    assertNull(select.poll());
    assertThrows(NullPointerException.class, () -> send.set(null));
    send.set(1).set(2).enabled(false);
    assertNull(select.poll());
    assertSame(send.enabled(true), select.await());
    assertNull(select.poll());
    assertEquals(2, out.receive());
    assertEquals(0, out.size());
  }

  @Test
  void anOfferOutlastsATimeoutAndAnInterrupt() throws Exception {
    var send = select.send(a).set(1);
    assertNull(select.await(Duration.ofMillis(1)));
    Goroutine cancelled = parkInSelect();
    cancelled.cancel();
    cancelled.join();
    assertEquals(InterruptedException.class, outcome.get());
    assertEquals(new Received.Empty<Integer>(), a.tryReceive());
    Goroutine owner = parkInSelect();
    assertEquals(1, a.receive());
    owner.join();
    assertSame(send, outcome.get());
  }

  @Test
  void aSendCaseOnAClosedChannelThrowsOnlyWhenChosen() throws Exception {
    var send = select.send(a).set(1);
    var receive = select.receive(b);
    Goroutine owner = parkInSelect();
    a.close();
    owner.join();
    assertEquals(ClosedChanException.class, outcome.get());
    assertThrows(ClosedChanException.class, select::poll);
    send.enabled(false);
    b.close();
    assertSame(receive, select.await());
  }

  @Test
  void aSelectNeverPairsWithItself() throws Exception {
    select.send(a).set(1);
    var receive = select.receive(a);
    assertNull(select.poll());
    assertNull(select.await(Duration.ofMillis(1)));
    Goroutine owner = parkInSelect();
    a.send(2);
    owner.join();
    assertEquals(2, receive.value());
  }

  @Test
  void withNoCasesItWaitsUntilInterrupted() throws Exception {
    assertNull(select.poll());
    assertNull(select.await(Duration.ofSeconds(-1)));
    Goroutine owner = parkInSelect();
    owner.cancel();
    owner.join();
    assertEquals(InterruptedException.class, outcome.get());
  }

  @Test
  void aLoopOnAnAlwaysReadyCaseCanBeCancelled() {
    a.close();
    select.receive(a);
    Thread.currentThread().interrupt();
    assertThrows(InterruptedException.class, select::await);
  }

  @Test
  void aSecondOwnerIsRefusedAndTheFirstIsUnharmed() throws Exception {
    var receive = select.receive(a);
    var send = select.send(b);
    Goroutine owner = parkInSelect();
    assertEquals(
        "this Select is in use by another goroutine",
        assertThrows(IllegalStateException.class, select::await).getMessage());
    assertThrows(IllegalStateException.class, select::poll);
    assertThrows(IllegalStateException.class, () -> select.receive(b));
    assertThrows(IllegalStateException.class, () -> receive.enabled(false));
    assertThrows(IllegalStateException.class, () -> send.set(1));
    a.send(3);
    owner.join();
    assertEquals(3, receive.value());
  }

  @Test
  void casesMayBeAddedBetweenWaitsAndBeMany() throws Exception {
    select.receive(a);
    assertNull(select.poll());
    for (int i = 0; i < 70_000; i++) {
      select.receive(Chan.unbuffered());
    }
    var last = select.receive(b);
    Goroutine owner = parkInSelect();
    b.send(1);
    owner.join();
    assertSame(last, outcome.get());
  }

  @Test
  void selectsThatNameChannelsInOppositeOrdersDoNotDeadlock() throws Exception {
    Task<Integer> forwards = Go.async(() -> exchange(a, b));
    Task<Integer> backwards = Go.async(() -> exchange(b, a));
    assertEquals(0, forwards.await() + backwards.await());
  }

  /** Returns how many more it sent than it received. */
  private static int exchange(Chan<Integer> out, Chan<Integer> in) throws InterruptedException {
    var both = new Select();
    var send = both.send(out);
    both.receive(in);
    int balance = 0;
    for (int i = 0; i < 20_000; i++) {
      send.set(i);
      balance += both.await() == send ? 1 : -1;
    }
    return balance;
  }

  @Test
  void aWaitingSelectChoosesUniformlyAmongCasesOnOneChannel() throws InterruptedException {
    int[] wins = new int[3];
    Chan<Integer> chan = Chan.unbuffered();
    try (var scheduler = Schedulers.cooperative().build()) {
      scheduler.run(
          () -> {
            var select = new Select();
            var cases = List.of(select.receive(chan), select.receive(chan), select.receive(chan));
            for (int i = 0; i < 3_000; i++) {
              Go.spawn(() -> chan.send(0)); // It runs only once the select waits.
              wins[cases.indexOf(select.await())]++;
            }
          });
    }
    for (int count : wins) {
      assertEquals(1_000, count, 200); // Nearly eight standard deviations.
    }
  }
}
