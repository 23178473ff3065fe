package io.gmp.chan;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.Task;
import io.gmp.sync.WaitGroup;
import io.gmp.time.Time;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever races a transfer, an element whose send returned arrives once, and no other does. */
class ChanStressTest {
  private static final int DRIVERS = 8;

  private enum Ending {
    SENT,
    TIMED_OUT,
    INTERRUPTED,
    CLOSED
  }

  private final Queue<Throwable> panics = new ConcurrentLinkedQueue<>();
  private final Scheduler scheduler =
      Scheduler.builder().maxProcs(3).onPanic((unused, failure) -> panics.add(failure)).build();
  private final Queue<Integer> sent = new ConcurrentLinkedQueue<>();
  private final Queue<Integer> received = new ConcurrentLinkedQueue<>();
  private final AtomicInteger elements = new AtomicInteger();
  private final AtomicIntegerArray endings = new AtomicIntegerArray(Ending.values().length);

  @AfterEach
  void eachElementArrivedOnce() {
    scheduler.close();
    assertEquals(List.of(), List.copyOf(panics));
    assertEquals(sent.stream().sorted().toList(), received.stream().sorted().toList());
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 5})
  void cancelsTimeoutsAndClosesLoseNothing(int capacity) throws Exception {
    while (!hasSeenEach(1_000)) {
      List<Chan<Integer>> chans = List.of(Chan.buffered(capacity), Chan.buffered(capacity));
      var drivers = new WaitGroup();
      scheduler.run(
          () -> {
            for (int i = 0; i < DRIVERS; i++) {
              boolean closes = i == 0;
              drivers.spawn(() -> drive(chans, closes));
            }
          });
      drivers.await();
      chans.forEach(chan -> chan.forEach(received::add));
    }
  }

  @SuppressWarnings("EnumOrdinal")
  private boolean hasSeenEach(int times) {
    return Arrays.stream(Ending.values()).allMatch(each -> endings.get(each.ordinal()) >= times);
  }

  @SuppressWarnings("EnumOrdinal")
  private void count(Ending ending) {
    endings.incrementAndGet(ending.ordinal());
  }

  /** Each call gets a goroutine or a plain virtual thread, which is interrupted sooner or later. */
  private void drive(List<Chan<Integer>> chans, boolean closes) throws InterruptedException {
    for (int i = 0; i < 100; i++) {
      Body call = () -> call(chans);
      if (random(8) == 0) {
        Thread thread =
            Thread.ofVirtual().uncaughtExceptionHandler((unused, e) -> panics.add(e)).start(call);
        dawdle();
        thread.interrupt();
        thread.join();
      } else {
        Goroutine goroutine = Go.spawn(call);
        dawdle();
        goroutine.cancel();
        goroutine.join();
      }
      if (closes && (i == 70 || i == 90)) {
        chans.get(i == 70 ? 0 : 1).close();
      }
    }
  }

  private static void dawdle() {
    for (int turns = random(6); turns > 0; turns--) {
      Go.gosched();
    }
  }

  private static int random(int bound) {
    return ThreadLocalRandom.current().nextInt(bound);
  }

  private static Duration briefly() {
    return Duration.ofNanos(random(4_000));
  }

  private void call(List<Chan<Integer>> chans) {
    Chan<Integer> chan = chans.get(random(2));
    Integer element = elements.incrementAndGet();
    try {
      switch (random(6)) {
        case 0 -> {
          chan.send(element);
          record(Sent.OK, element);
        }
        case 1 -> record(chan.trySend(element, briefly()), element);
        case 2 -> record(chan.receive());
        case 3 -> {
          switch (chan.tryReceive(briefly())) {
            case Received.Value(var value) -> record(value);
            case Received.Closed() -> count(Ending.CLOSED);
            case Received.Empty() -> count(Ending.TIMED_OUT);
          }
        }
        default -> select(chans, element);
      }
    } catch (InterruptedException e) {
      count(Ending.INTERRUPTED);
    } catch (ClosedChanException e) {
      count(Ending.CLOSED);
    }
  }

  private void select(List<Chan<Integer>> chans, Integer element) throws InterruptedException {
    var select = new Select();
    var send = select.send(chans.get(random(2))).set(element);
    var receive = select.receive(chans.get(random(2)));
    select.receive(Time.after(briefly())).enabled(random(3) == 0);
    Select.Case chosen = random(2) == 0 ? select.await() : select.await(briefly());
    if (send.equals(chosen)) {
      record(Sent.OK, element);
    } else if (receive.equals(chosen)) {
      record(receive.closed() ? null : receive.value());
    } else {
      count(Ending.TIMED_OUT);
    }
  }

  private void record(Sent outcome, Integer element) {
    if (outcome == Sent.OK) {
      sent.add(element);
    }
    count(
        switch (outcome) {
          case OK -> Ending.SENT;
          case FULL -> Ending.TIMED_OUT;
          case CLOSED -> Ending.CLOSED;
        });
  }

  private void record(Integer element) {
    if (element == null) {
      count(Ending.CLOSED);
    } else {
      received.add(element);
    }
  }

  /** Here the waits and the selects are reused, so a late claim or wake-up would hit the next. */
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 128})
  void eachConsumerSeesEachProducerInOrder(int capacity) throws Exception {
    int each = 10_000;
    Chan<Integer> chan = Chan.buffered(capacity);
    Chan<Integer> quiet = Chan.unbuffered();
    var producers = new ArrayList<Task<?>>();
    var consumers = new ArrayList<Task<List<Integer>>>();
    for (int i = 0; i < 4; i++) {
      int first = i * each;
      boolean selects = i % 2 == 0;
      producers.add(scheduler.async(() -> produce(chan, quiet, first, first + each, selects)));
      consumers.add(scheduler.async(() -> consume(chan, quiet, selects)));
    }
    for (var producer : producers) {
      producer.await();
    }
    chan.close();
    IntStream.range(0, 4 * each).forEach(sent::add);
    for (var consumer : consumers) {
      int[] latest = {-1, -1, -1, -1};
      for (int element : consumer.await()) {
        assertTrue(element > latest[element / each]);
        latest[element / each] = element;
        received.add(element);
      }
    }
  }

  private static Void produce(
      Chan<Integer> chan, Chan<Integer> quiet, int from, int to, boolean selects)
      throws InterruptedException {
    var select = new Select();
    var send = select.send(chan);
    select.receive(quiet);
    for (int element = from; element < to; ) {
      send.set(element);
      boolean done =
          selects ? select.await(briefly()) != null : chan.trySend(element, briefly()) == Sent.OK;
      element += done ? 1 : 0;
    }
    return null;
  }

  private static List<Integer> consume(Chan<Integer> chan, Chan<Integer> quiet, boolean selects)
      throws InterruptedException {
    var all = new ArrayList<Integer>();
    if (!selects) {
      chan.forEach(all::add);
      return all;
    }
    var select = new Select();
    select.receive(quiet);
    var receive = select.receive(chan);
    while (!receive.closed()) {
      if (select.await(briefly()) != null && !receive.closed()) {
        all.add(receive.value());
      }
    }
    return all;
  }

  /** One channel fills before the other empties. The poll is its only rival, and ends the round. */
  @Test
  void aPollNeverMissesWhileSomeCaseIsAlwaysReady() throws Exception {
    for (int round = 0; round < 3_000; round++) {
      Chan<Integer> early = Chan.buffered(1);
      Chan<Integer> late = Chan.buffered(1);
      var select = new Select();
      select.receive(early);
      for (int i = 0; i < 30; i++) {
        select.receive(Chan.unbuffered()); // Widens the gap between the two looks.
      }
      select.receive(late);
      early.send(1);
      Task<Select.Case> poll = scheduler.async(select::poll);
      for (int pauses = random(200); pauses > 0; pauses--) {
        Thread.onSpinWait();
      }
      late.send(2);
      early.tryReceive();
      assertNotNull(poll.await());
    }
  }
}
