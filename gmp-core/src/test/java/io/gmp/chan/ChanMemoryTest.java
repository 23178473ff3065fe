package io.gmp.chan;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.ThreadMXBean;
import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.internal.jdk.VirtualThreads;
import io.gmp.testing.Await;
import io.gmp.testing.Garbage;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChanMemoryTest {
  private static final ThreadMXBean THREADS =
      ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
  private static final Duration LONG = Duration.ofHours(1);
  private static final int BATCH = 1_000;

  /**
   * The JVM allocates a stack chunk when it recompiles a frame or has collected, so one clean batch
   * is the proof. Both sides of a transfer run on the one M that is measured.
   */
  private static void assertAllocatesNothing(Body peer, Body step) throws InterruptedException {
    try (var scheduler = Scheduler.builder().maxProcs(1).timeSlice(Duration.ZERO).build()) {
      scheduler.spawn(
          () -> {
            while (true) {
              peer.execute();
            }
          });
      long least = scheduler.call(() -> leastAllocatedByABatch(step));
      assertEquals(0, least);
    }
  }

  private static long leastAllocatedByABatch(Body step) throws Exception {
    long least = Long.MAX_VALUE;
    for (int batch = 0; batch < 200 && least != 0; batch++) {
      long carrier = VirtualThreads.currentCarrier().threadId();
      long before = THREADS.getThreadAllocatedBytes(carrier);
      for (int i = 0; i < BATCH; i++) {
        step.execute();
      }
      long after = THREADS.getThreadAllocatedBytes(carrier);
      assertTrue(before > 0);
      if (VirtualThreads.currentCarrier().threadId() == carrier) {
        least = Math.min(least, after - before);
      }
    }
    return least;
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 128})
  void sendsAndReceivesAllocateNothing(int capacity) throws Exception {
    Chan<String> chan = Chan.buffered(capacity);
    assertAllocatesNothing(chan::receive, () -> chan.send("element"));
  }

  @Test
  void norDoesATimedSend() throws Exception {
    Chan<String> chan = Chan.unbuffered();
    assertAllocatesNothing(chan::receive, () -> chan.trySend("element", LONG));
  }

  @Test
  void norDoesAReusedSelect() throws Exception {
    Chan<String> chan = Chan.unbuffered();
    var receiving = new Select();
    receiving.receive(chan);
    receiving.receive(Chan.unbuffered());
    var sending = new Select();
    var send = sending.send(chan);
    sending.receive(Chan.unbuffered());
    assertAllocatesNothing(
        () -> receiving.await(LONG),
        () -> {
          send.set("element");
          if (sending.poll() == null) {
            sending.await();
          }
        });
  }

  @Test
  void anElementIsNotKeptOnceItHasPassedOrBeenWithdrawn() throws Exception {
    Chan<Object> buffered = Chan.buffered(4);
    Chan<Object> direct = Chan.unbuffered();
    Chan<Object> never = Chan.unbuffered();
    var select = new Select();
    select.receive(buffered);
    var elements = new ArrayList<WeakReference<Object>>();
    Goroutine peer =
        Go.spawn(
            () -> {
              direct.receive();
              direct.send(tracked(elements));
              direct.trySend(tracked(elements), Duration.ZERO);
              buffered.send(tracked(elements));
              never.receive();
            });
    Await.parked(peer);
    direct.send(tracked(elements));
    Await.parked(peer);
    direct.receive();
    select.await();
    assertNull(select.poll());
    elements.forEach(Garbage::awaitCollected);
    never.close();
    direct.close();
    assertNull(select.poll());
  }

  private static Object tracked(List<WeakReference<Object>> all) {
    var element = new Object();
    all.add(new WeakReference<>(element));
    return element;
  }

  @Test
  void aChannelDoesNotKeepASelectThatHasLeft() throws Exception {
    Chan<Object> longLived = Chan.unbuffered();
    Garbage.awaitCollected(offerBriefly(longLived));
    longLived.close();
  }

  private static WeakReference<Object> offerBriefly(Chan<Object> chan) throws InterruptedException {
    var offer = new Object();
    var select = new Select();
    select.send(chan).set(offer);
    select.receive(chan);
    assertNull(select.await(Duration.ofMillis(1)));
    return new WeakReference<>(offer);
  }
}
