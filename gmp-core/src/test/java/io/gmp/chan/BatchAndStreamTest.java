package io.gmp.chan;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Task;
import io.gmp.sim.Simulation;
import io.gmp.testing.Await;
import io.gmp.testing.Garbage;
import io.gmp.time.Time;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Unbounded channels, {@link ReceiveChan#receiveBatch} and {@link ReceiveChan#stream}. */
class BatchAndStreamTest {
  private static Chan<Integer> holding(int count) {
    Chan<Integer> chan = Chan.unbounded();
    for (int i = 0; i < count; i++) {
      assertEquals(Sent.OK, chan.trySend(i));
    }
    return chan;
  }

  private static List<Integer> upTo(int count) {
    return IntStream.range(0, count).boxed().toList();
  }

  @Test
  void anUnboundedChannelGivesBackTheMemoryOfABurst() throws Exception {
    Chan<String> chan = Chan.unbounded();
    int burst = 3_000_000;
    for (int i = 0; i < burst; i++) {
      chan.send("x");
    }
    assertEquals(burst, chan.stream().limit(burst).filter("x"::equals).count());
    long drained = Garbage.liveBytes();
    Goroutine receiver = Go.spawn(chan::receive);
    Await.parked(receiver);
    assertTrue(drained - Garbage.liveBytes() > 8 << 20);
    for (String element : List.of("a", "b", "c")) {
      chan.send(element);
    }
    assertEquals(List.of("b", "c"), chan.receiveBatch(5, ZERO));
  }

  @Test
  void aBatchEndsAtMaxAtTheBacklogsEndOrAtAClose() throws Exception {
    Chan<Integer> chan = holding(100);
    assertEquals(upTo(40), chan.receiveOnly().receiveBatch(40, ofDays(1)));
    assertEquals(60, chan.receiveBatch(Integer.MAX_VALUE, ofDays(-1)).size());
    chan.send(7);
    chan.close();
    assertEquals(List.of(7), chan.receiveBatch(2, ofDays(1)));
    assertEquals(List.of(), chan.receiveBatch(2, ofDays(1)));
  }

  @Test
  void theLingerCountsFromTheFirstElement() throws Exception {
    Simulation.explore(
        10,
        () -> {
          long start = Time.nanoTime();
          Chan<Integer> chan = Chan.unbuffered();
          for (int second : List.of(10, 12, 14, 16)) {
            Time.afterFunc(ofSeconds(second), () -> chan.send(second));
          }
          assertEquals(List.of(10, 12, 14), chan.receiveBatch(9, ofSeconds(5)));
          assertEquals(ofSeconds(15).toNanos(), Time.nanoTime() - start);
          assertEquals(16, chan.receive());
        });
  }

  @Test
  void anInterruptDuringTheLingerReturnsTheBatchAndKeepsTheFlag() throws Exception {
    Chan<Integer> chan = holding(3);
    Chan<Object> seen = Chan.unbounded();
    Goroutine receiver =
        Go.spawn(
            () -> {
              seen.trySend(chan.receiveBatch(9, ofDays(1)));
              seen.trySend(Thread.interrupted());
            });
    Await.parked(receiver);
    receiver.cancel();
    assertEquals(upTo(3), seen.receive());
    assertEquals(true, seen.receive());
  }

  @Test
  void noScheduleOfACancelLosesAnElement() throws Exception {
    Simulation.explore(
        300,
        () -> {
          Chan<Integer> chan = Chan.buffered(1);
          List<Integer> received = new ArrayList<>();
          Goroutine receiver =
              Go.spawn(
                  () -> {
                    while (received.addAll(chan.receiveBatch(3, ofDays(1)))) {}
                  });
          Go.spawn(
              () -> {
                try (chan) {
                  for (int i = 0; i < 8; i++) {
                    chan.send(i);
                  }
                }
              });
          Go.gosched();
          receiver.cancel();
          receiver.join();
          chan.forEach(received::add);
          assertEquals(upTo(8), received);
        });
  }

  @Test
  void aRefusedBatchTakesNothing() {
    Chan<Integer> chan = holding(1);
    assertThrows(IllegalArgumentException.class, () -> chan.receiveBatch(0, ZERO));
    assertThrows(NullPointerException.class, () -> chan.receiveBatch(1, null));
    Thread.currentThread().interrupt();
    assertThrows(InterruptedException.class, () -> chan.receiveBatch(1, ZERO));
    assertEquals(1, chan.size());
  }

  @Test
  void aStreamNeverReadsAhead() throws Exception {
    Chan<Integer> chan = holding(10);
    try (var stream = chan.receiveOnly().stream()) {
      assertEquals(upTo(3), stream.limit(3).toList());
    }
    assertEquals(3, chan.stream().findFirst().orElseThrow());
    assertEquals(List.of(4, 5), chan.stream().parallel().limit(2).toList());
    Task<List<Integer>> rest = Go.async(() -> chan.stream().toList());
    chan.send(10);
    chan.close();
    assertEquals(List.of(6, 7, 8, 9, 10), rest.await());
  }

  @Test
  void anInterruptEndsAStreamAsItDoesALoop() {
    Chan<Integer> chan = holding(1);
    Thread.currentThread().interrupt();
    assertThrows(CancellationException.class, () -> chan.stream().toList());
    assertTrue(Thread.interrupted());
    assertEquals(1, chan.size());
  }
}
