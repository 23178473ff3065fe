package io.gmp.chan;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.sim.Simulation;
import io.gmp.testing.Await;
import io.gmp.time.Time;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SelectInOrderTest {
  @Test
  void theFirstCaseThatIsOnAndReadyWins() throws Exception {
    Select select = Select.inOrder();
    assertNull(select.poll());
    List<Chan<Integer>> chans = new ArrayList<>();
    List<Select.Case> cases = new ArrayList<>();
    for (int i = 0; i < 6; i++) {
      chans.add(Chan.unbounded());
      cases.add(select.receive(chans.get(i)));
    }
    cases.get(2).enabled(false);
    for (int ready = 0; ready < 1 << 6; ready++) {
      for (int i = 5; i >= 0; i--) {
        if ((ready & (1 << i)) != 0) {
          chans.get(i).send(i);
        }
      }
      for (int i = 0; i < 6; i++) {
        if (i != 2 && (ready & (1 << i)) != 0) {
          assertSame(cases.get(i), select.await());
        }
      }
      assertNull(select.poll());
    }
  }

  @Test
  void sendsAndTimersTakeTheirPlaceInTheOrder() throws Exception {
    Chan<String> out = Chan.buffered(1);
    Select select = Select.inOrder();
    var send = select.send(out);
    var timer = select.receive(Time.after(Duration.ZERO));
    var laterSend = select.send(out).set("later");
    assertSame(timer, select.await());
    send.set("first");
    assertSame(send, select.await());
    assertEquals("first", out.receive());
    assertSame(laterSend, select.await());
  }

  @Test
  void aLaterCaseMeetsAWaitingPeerOrAClose() throws Exception {
    Chan<Integer> chan = Chan.unbuffered();
    Select select = Select.inOrder();
    select.receive(Chan.unbuffered());
    var send = select.send(chan);
    var receive = select.receive(chan);
    Goroutine peer = Go.spawn(() -> chan.send(chan.receive() + 1));
    Await.parked(peer);
    send.set(1);
    assertSame(send, select.poll());
    Await.until(() -> select.poll() == receive);
    assertEquals(2, receive.value());
    peer.join();
    chan.close();
    assertSame(receive, select.poll());
    assertTrue(receive.closed());
    send.set(3);
    assertThrows(ClosedChanException.class, select::poll);
  }

  @Test
  void ofTwoWaitingCasesOnOneChannelTheFirstWins() throws Exception {
    Chan<Integer> chan = Chan.unbuffered();
    Select select = Select.inOrder();
    var first = select.receive(chan);
    select.receive(chan);
    for (int i = 0; i < 20; i++) {
      Goroutine selector = Go.spawn(() -> select.await());
      Await.parked(selector);
      chan.send(i);
      selector.join();
      assertEquals(i, first.value());
    }
  }

  @Test
  void allThatAGoroutineSentComesBeforeItsEnd() throws Exception {
    Simulation.explore(
        100,
        () -> {
          Chan<Integer> results = Chan.unbounded();
          Goroutine worker = Go.spawn(() -> List.of(1, 2, 3).forEach(results::trySend));
          Select select = Select.inOrder();
          var result = select.receive(results);
          select.receive(worker.done());
          int sum = 0;
          while (select.await() == result) {
            sum += result.value();
          }
          assertEquals(6, sum);
        });
  }
}
