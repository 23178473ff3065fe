package io.gmp.chan;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.Task;
import io.gmp.internal.wait.WaitReason;
import io.gmp.testing.Await;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChanTest {
  private static Chan<Integer> full(int capacity) {
    Chan<Integer> chan = Chan.buffered(capacity);
    for (int i = 0; i < capacity; i++) {
      assertEquals(Sent.OK, chan.trySend(i));
    }
    return chan;
  }

  private static List<Integer> range(int end) {
    return IntStream.range(0, end).boxed().toList();
  }

  private static List<Integer> drain(ReceiveChan<Integer> chan) {
    var all = new ArrayList<Integer>();
    chan.forEach(all::add);
    return all;
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 17, 100})
  void blockedSendersFollowTheBufferInTheOrderTheyCame(int capacity) throws Exception {
    Chan<Integer> chan = full(capacity);
    assertEquals(Sent.FULL, chan.trySend(-1));
    for (int element : List.of(capacity, capacity + 1, capacity + 2)) {
      Await.parked(Go.spawn(() -> chan.send(element)));
    }
    assertEquals(capacity, chan.size());
    assertEquals(capacity, chan.capacity());
    for (int expected : range(capacity + 3)) {
      assertEquals(expected, chan.receive());
    }
    assertEquals(new Received.Empty<Integer>(), chan.tryReceive());
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 17})
  void closeFailsBlockedSendersAndKeepsTheBuffer(int capacity) throws Exception {
    Chan<Integer> chan = full(capacity);
    var failure = new AtomicBoolean();
    Goroutine sender =
        Go.spawn(
            () -> {
              assertThrows(ClosedChanException.class, () -> chan.send(-1));
              failure.set(true);
            });
    Await.parked(sender);
    chan.close();
    sender.join();
    assertTrue(failure.get());
    assertEquals(range(capacity), drain(chan));
    assertNull(chan.receive());
    assertEquals(new Received.Closed<Integer>(), chan.tryReceive());
    assertEquals(new Received.Closed<Integer>(), chan.tryReceive(Duration.ofDays(1)));
    assertEquals(Sent.CLOSED, chan.trySend(1, Duration.ofDays(1)));
  }

  @Test
  void misuseNamesItsCauseAndChangesNothing() throws Exception {
    assertEquals(
        "negative channel capacity: -1",
        assertThrows(IllegalArgumentException.class, () -> Chan.buffered(-1)).getMessage());
    Chan<Integer> chan = Chan.buffered(2);
    assertEquals(
        "a channel element cannot be null",
        assertThrows(NullPointerException.class, () -> chan.send(null)).getMessage());
    assertThrows(NullPointerException.class, () -> chan.trySend(null));
    assertThrows(NullPointerException.class, () -> chan.trySend(1, null));
    assertThrows(NullPointerException.class, () -> chan.tryReceive(null));
    chan.send(7);
    chan.close();
    assertEquals(
        "close of closed channel",
        assertThrows(ClosedChanException.class, chan::close).getMessage());
    assertEquals(
        "send on closed channel",
        assertThrows(ClosedChanException.class, () -> chan.send(8)).getMessage());
    assertEquals(List.of(7), drain(chan));
  }

  @Test
  void timedCallsGiveUpNoEarlierThanAskedAndLeaveNothingBehind() throws Exception {
    Chan<Integer> chan = Chan.unbuffered();
    for (var timeout : List.of(Duration.ofMillis(5), Duration.ZERO, Duration.ofDays(-1))) {
      long start = System.nanoTime();
      assertEquals(Sent.FULL, Go.async(() -> chan.trySend(1, timeout)).await());
      assertEquals(new Received.Empty<Integer>(), chan.tryReceive(timeout));
      assertTrue(System.nanoTime() - start >= 2 * timeout.toNanos());
      assertEquals(Sent.FULL, chan.trySend(2));
    }
  }

  @Test
  void anEnormousTimeoutWaits() throws Exception {
    Chan<Integer> chan = Chan.unbuffered();
    Goroutine sender = Go.spawn(() -> chan.trySend(1, ChronoUnit.FOREVER.getDuration()));
    Await.parked(sender);
    assertEquals(new Received.Value<>(1), chan.tryReceive());
  }

  @Test
  void aCancelledWaiterLeavesTheMiddleOfTheQueue() throws Exception {
    Chan<Integer> chan = Chan.unbuffered();
    var senders = new ArrayList<Goroutine>();
    for (int element : range(3)) {
      senders.add(Go.spawn(() -> chan.send(element)));
      Await.parked(senders.getLast());
    }
    senders.get(1).cancel();
    senders.get(1).join();
    assertEquals(0, chan.receive());
    assertEquals(2, chan.receive());
    assertInstanceOf(Received.Empty.class, chan.tryReceive());
  }

  @Test
  void aWaitHasGosReason() throws Exception {
    Chan<Integer> chan = Chan.unbuffered();
    var select = new Select();
    select.receive(chan);
    assertEquals("chan send", waitReason(() -> chan.send(1)));
    assertEquals("chan receive", waitReason(chan::receive));
    assertEquals("select", waitReason(select::await));
    assertEquals("select (no cases)", waitReason(new Select()::await));
  }

  private static String waitReason(Body wait) throws InterruptedException {
    Thread thread =
        Thread.ofPlatform().start(() -> assertThrows(InterruptedException.class, wait::execute));
    Await.until(() -> LockSupport.getBlocker(thread) instanceof WaitReason);
    Object reason = LockSupport.getBlocker(thread);
    thread.interrupt();
    thread.join();
    return String.valueOf(reason);
  }

  @Test
  void aSetFlagStopsCallsThatCanWaitButNotTheOthers() {
    Chan<Integer> chan = Chan.buffered(2);
    Thread.currentThread().interrupt();
    assertEquals(Sent.OK, chan.trySend(1));
    assertThrows(InterruptedException.class, () -> chan.send(2));
    assertFalse(Thread.currentThread().isInterrupted());
    Thread.currentThread().interrupt();
    assertThrows(InterruptedException.class, chan::receive);
    assertEquals(1, chan.size());
  }

  @Test
  void anInterruptedLoopKeepsTheFlag() throws Exception {
    Chan<Integer> chan = Chan.unbuffered();
    var flagKept = new AtomicBoolean();
    Goroutine loop =
        Go.spawn(
            () -> {
              assertThrows(CancellationException.class, () -> drain(chan));
              flagKept.set(Thread.interrupted());
            });
    Await.parked(loop);
    loop.cancel();
    loop.join();
    assertTrue(flagKept.get());
  }

  @Test
  void anIteratorTakesOnlyWhatItIsAskedFor() {
    Chan<Integer> chan = full(3);
    var iterator = chan.iterator();
    assertEquals(0, iterator.next());
    assertTrue(iterator.hasNext());
    assertTrue(iterator.hasNext());
    assertEquals(1, iterator.next());
    assertEquals(1, chan.size());
    chan.close();
    assertEquals(2, iterator.next());
    assertThrows(NoSuchElementException.class, iterator::next);
  }

  @Test
  void viewsShareTheChannelAndHideTheOtherSide() throws Exception {
    Chan<Integer> chan = Chan.buffered(3);
    ReceiveChan<Integer> in = chan.receiveOnly();
    try (SendChan<Integer> out = chan.sendOnly()) {
      assertFalse(out instanceof ReceiveChan<?>);
      out.send(0);
      var select = new Select();
      select.send(out).set(1);
      select.await();
      assertEquals(
          List.of(2, 3, 2, 3), List.of(in.size(), in.capacity(), out.size(), out.capacity()));
    }
    assertFalse(in instanceof SendChan<?>);
    assertEquals(range(2), drain(in));
  }

  @Test
  void aHugeCapacityCostsMemoryOnlyAsItFills() {
    List<Chan<Integer>> chans =
        range(10_000).stream().map(unused -> Chan.<Integer>buffered(Integer.MAX_VALUE)).toList();
    chans.forEach(chan -> assertEquals(Sent.OK, chan.trySend(1)));
  }

  @Test
  void goroutinesOfTwoSchedulersAndPlainThreadsShareAChannel() throws Exception {
    List<Chan<Integer>> stages =
        range(4).stream().map(unused -> Chan.<Integer>unbuffered()).toList();
    try (var first = Scheduler.builder().maxProcs(1).build();
        var second = Scheduler.builder().maxProcs(2).build()) {
      first.spawn(() -> copy(range(300), stages.get(0)));
      second.spawn(() -> copy(stages.get(0), stages.get(1)));
      Thread.startVirtualThread((Body) () -> copy(stages.get(1), stages.get(2)));
      first.spawn(() -> copy(stages.get(2), stages.get(3)));
      assertEquals(range(300), drain(stages.get(3)));
    }
  }

  private static void copy(Iterable<Integer> from, SendChan<Integer> to)
      throws InterruptedException {
    try (to) {
      for (int element : from) {
        to.send(element);
      }
    }
  }

  @Test
  void aBufferIsASemaphore() throws Exception {
    Chan<Boolean> permits = Chan.buffered(3);
    var inside = new AtomicInteger();
    var tasks = new ArrayList<Task<Integer>>();
    for (int i = 0; i < 200; i++) {
      tasks.add(
          Go.async(
              () -> {
                permits.send(true);
                int seen = inside.incrementAndGet();
                Go.gosched();
                inside.decrementAndGet();
                permits.receive();
                return seen;
              }));
    }
    for (var task : tasks) {
      assertTrue(task.await() <= 3);
    }
  }

  @Test
  void aPollThatRacesACloseNeverFindsAFilledChannelEmpty() throws Exception {
    for (int round = 0; round < 2_000; round++) {
      Chan<Integer> chan = full(1);
      Task<Received<Integer>> poller = Go.async(chan::tryReceive);
      chan.close();
      assertEquals(new Received.Value<>(0), poller.await());
    }
  }
}
