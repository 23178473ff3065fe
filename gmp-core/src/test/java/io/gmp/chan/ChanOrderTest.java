package io.gmp.chan;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.sync.WaitGroup;
import java.time.Duration;
import java.util.StringJoiner;
import org.junit.jupiter.api.Test;

/** On one P, events come in the order that Go 1.26 gives at GOMAXPROCS=1. */
class ChanOrderTest {
  private final StringJoiner events = new StringJoiner(" ");
  private final WaitGroup all = new WaitGroup();
  private final Chan<Integer> chan = Chan.unbuffered();

  private void assertOrder(String expected, Body main) throws InterruptedException {
    try (var scheduler = Scheduler.builder().maxProcs(1).timeSlice(Duration.ZERO).build()) {
      scheduler.run(
          () -> {
            main.execute();
            all.await();
          });
    }
    assertEquals(expected, events.toString());
  }

  private void park(Body body) {
    all.add(1);
    Goroutine parked =
        Go.spawn(
            () -> {
              body.execute();
              all.done();
            });
    while (parked.state() != Goroutine.State.WAITING) {
      Go.gosched();
    }
  }

  @Test
  void aPairPassesRunnextBackAndForth() throws Exception {
    Chan<Integer> replies = Chan.unbuffered();
    assertOrder(
        "ping1 pong1 ping2 pong2 ping3 pong3 end X Y",
        () -> {
          park(
              () -> {
                for (int v : chan) {
                  events.add("ping" + v);
                  replies.send(v);
                }
                events.add("end");
              });
          all.spawn(() -> events.add("X"));
          all.spawn(() -> events.add("Y"));
          for (int v = 1; v <= 3; v++) {
            chan.send(v);
            events.add("pong" + replies.receive());
          }
          chan.close();
        });
  }

  @Test
  void whoeverCompletesARendezvousKeepsRunning() throws Exception {
    assertOrder(
        "r1 s1 s2 r2 r3 s3 s4 r4 r5 s5",
        () -> {
          all.spawn(() -> chan.forEach(v -> events.add("r" + v)));
          for (int v = 1; v <= 5; v++) {
            chan.send(v);
            events.add("s" + v);
          }
          chan.close();
        });
  }

  @Test
  void closeReadiesReceiversInReverse() throws Exception {
    assertOrder(
        "closed 1 5 4 3 2",
        () -> {
          for (String name : "1 2 3 4 5".split(" ", -1)) {
            park(() -> events.add(chan.receive() == null ? name : "value"));
          }
          chan.close();
          events.add("closed");
        });
  }

  @Test
  void sendsGoToTheOldestReceiver() throws Exception {
    assertOrder(
        "sent R5=50 R1=10 R2=20 R3=30 R4=40",
        () -> {
          for (String name : "1 2 3 4 5".split(" ", -1)) {
            park(() -> events.add("R" + name + "=" + chan.receive()));
          }
          for (int v = 10; v <= 50; v += 10) {
            chan.send(v);
          }
          events.add("sent");
        });
  }
}
