package io.gmp.net;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Scheduler;
import io.gmp.Task;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sockets and the scheduler that polls them. */
class SchedulingTest extends Fixture {
  private volatile boolean stop;

  @AfterEach
  void stopHogs() {
    stop = true;
  }

  private void computeUntilStopped() {
    while (!stop) {
      Thread.onSpinWait();
    }
  }

  /** Has goroutines of {@code on} wait for a socket and for a timer. */
  private void assertAlive(Scheduler on, Net.Pair pair) throws Exception {
    Task<Integer> read = parked(on, pair.first().input()::read);
    pair.second().output().write(5);
    assertEquals(5, read.await());
    pair.first().readDeadline(soon());
    assertFails(SocketTimeoutException.class, on.async(pair.first().input()::read));
    pair.first().readDeadline(null);
  }

  /** The ends have not waited yet, so they will join the poller of whoever first does. */
  private Net.Pair freshPair(Listener listener) throws IOException {
    Conn client = closeLater(Net.dial(listener.localAddress()));
    return new Net.Pair(closeLater(listener.accept()), client);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void ioGoesOnWhenAPolledGoroutineComputesForEver(int procs) throws Exception {
    // With two Ps, nothing but the idle one can help.
    Duration slice = Duration.ofMillis(procs == 1 ? 10 : 0);
    Scheduler own = closeLater(Scheduler.builder().maxProcs(procs).timeSlice(slice).build());
    Listener listener = listen(Kind.TCP4);
    Net.Pair hogs = freshPair(listener);
    Net.Pair others = freshPair(listener);
    Task<Integer> waiting = parked(own, others.first().input()::read);
    own.spawn(
        () -> {
          // A brisk exchange first, so that the poller is what wakes the hog.
          while (hogs.first().input().read() == 0) {
            hogs.first().output().write(0);
          }
          hogs.first().output().write(1);
          computeUntilStopped();
        });
    for (int i = 0; i <= 1000; i++) {
      hogs.second().output().write(i / 1000);
      assertEquals(i / 1000, hogs.second().input().read());
    }
    others.second().output().write(3);
    assertEquals(3, waiting.await());
    assertAlive(own, others);
  }

  @Test
  void ioGoesOnWhenTheGlobalQueueNeverEmpties() throws Exception {
    Scheduler own = closeLater(Scheduler.builder().maxProcs(1).build());
    for (int i = 0; i < 4; i++) {
      own.spawn(
          () -> {
            while (!stop) {
              Go.gosched();
            }
          });
    }
    Listener listener = listen(Kind.TCP4);
    assertAlive(own, freshPair(listener));
    Listener polled = listen(Kind.TCP4);
    Task<Conn> accept = parked(own, polled::accept);
    polled.close();
    closeLater(Net.listen(polled.localAddress()));
    assertFails(ClosedChannelException.class, accept);
  }

  @Test
  void ioGoesOnWhileATimerIsAlwaysNear() throws Exception {
    scheduler.spawn(
        () -> {
          while (!stop) {
            Go.sleep(Duration.ofNanos(700_000));
          }
        });
    assertAlive(scheduler, freshPair(listen(Kind.TCP4)));
  }

  @Test
  void aConnectionOutlivesTheSchedulerThatPolledIt() throws Exception {
    Listener listener = listen(Kind.TCP4);
    for (int i = 0; i < 40; i++) {
      Scheduler first = Scheduler.builder().maxProcs(1).build();
      Net.Pair pair = freshPair(listener);
      Task<Integer> cancelled = parked(first, pair.first().input()::read);
      Task<Integer> outsider = parked(pair.first().input()::read);
      first.close(); // Races with the outsider's taking its turn.
      assertTrue(cancelled.isDone());
      pair.second().output().write(i);
      assertEquals(i, outsider.await());
    }
  }

  @Test
  void closingASchedulerMovesItsParkedOutsiders() throws Exception {
    Scheduler first = Scheduler.builder().maxProcs(1).build();
    Net.Pair pair = freshPair(listen(Kind.TCP4));
    assertAlive(first, pair);
    Task<Integer> outsider = parked(pair.first().input()::read);
    first.close();
    pair.second().output().write(9);
    assertEquals(9, outsider.await());
  }

  @Test
  void closingASchedulerLeaksNoDescriptor() throws Exception {
    connect(Kind.TCP4); // The JDK opens a few of its own, once.
    long before = openDescriptors();
    for (int i = 0; i < 20; i++) {
      try (Scheduler own = Scheduler.builder().maxProcs(2).build()) {
        Listener listener = Net.listen(LOOPBACK);
        Net.Pair pair = own.call(() -> dial(listener));
        var unused = parked(own, () -> echo(pair.first()));
        var unused2 = parked(own, () -> echo(pair.second()));
        var unused3 =
            parked(
                own,
                () -> {
                  try (listener) {
                    return listener.accept();
                  }
                });
      }
    }
    assertTrue(openDescriptors() < before + 20);
  }

  @Test
  void aThreadLockedGoroutineWaitsForASocket() throws Exception {
    Scheduler own = closeLater(Scheduler.builder().maxProcs(1).build());
    Net.Pair pair = freshPair(listen(Kind.TCP4));
    Task<Integer> read =
        parked(
            own,
            () -> {
              Go.lockOSThread();
              return pair.first().input().read();
            });
    pair.second().output().write(4);
    assertEquals(4, read.await());
  }

  /** On a Unix domain socket, bytes have arrived by the time that the write returns. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void bytesThatHaveArrivedAreReadWithoutAWait(boolean replying) throws Exception {
    Scheduler own = closeLater(Scheduler.builder().maxProcs(1).timeSlice(Duration.ZERO).build());
    Net.Pair pair = freshPair(listen(Kind.UNIX));
    Conn conn = pair.first();
    ByteBuffer roomy = ByteBuffer.allocate(100);
    own.run(
        () -> {
          Thread reader = Thread.currentThread();
          for (int i = 0; i < 20; i++) {
            Go.spawn(() -> pair.second().output().write(1));
            assertEquals(1, conn.read(roomy.clear())); // Waits for the poller, and is short.
            pair.second().output().write(2);
            if (replying) {
              conn.output().write(3);
            }
            var reading = new AtomicBoolean(true);
            Task<Boolean> sawItWait = Go.async(() -> isParked(reader) && reading.get());
            assertEquals(1, conn.read(roomy.clear()));
            reading.set(false);
            assertFalse(sawItWait.await());
          }
        });
  }
}
