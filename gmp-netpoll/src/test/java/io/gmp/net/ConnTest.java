package io.gmp.net;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertThrowsExactly;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.Task;
import io.gmp.testing.Await;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The contract of {@link Conn}, on every transport. */
class ConnTest extends Fixture {
  @ParameterizedTest
  @EnumSource
  void carriesALargeWriteIntactAndThenTheEnd(Kind kind) throws Exception {
    Net.Pair pair = connect(kind);
    byte[] sent = new byte[6 << 20];
    new Random(1).nextBytes(sent);
    Task<Long> echoed = scheduler.async(() -> echo(pair.second()));
    Task<byte[]> received = scheduler.async(() -> pair.first().input().readAllBytes());
    assertEquals(sent.length, scheduler.call(() -> pair.first().write(ByteBuffer.wrap(sent))));
    pair.first().closeWrite();
    assertArrayEquals(sent, received.await());
    assertEquals(sent.length, echoed.await());
    assertThrows(ClosedChannelException.class, () -> pair.first().output().write(1));
    assertEquals(-1, pair.first().input().read());
  }

  @ParameterizedTest
  @EnumSource
  void respectsOffsetsAndEmptyBuffers(Kind kind) throws Exception {
    Net.Pair pair = connect(kind);
    assertEquals(0, pair.first().read(ByteBuffer.allocate(0)));
    assertEquals(0, pair.first().write(ByteBuffer.allocate(0)));
    assertEquals(0, pair.first().input().read(new byte[1], 1, 0));
    scheduler.spawn(
        () -> {
          byte[] bytes = {1, 2, 3, 4};
          pair.first().output().write(bytes, 2, 2);
          pair.first().output().write(bytes, 0, 1);
          pair.first().output().write(0xff);
        });
    byte[] into = new byte[5];
    pair.second().input().readNBytes(into, 1, 3);
    assertArrayEquals(new byte[] {0, 3, 4, 1, 0}, into);
    assertEquals(0xff, pair.second().input().read());
    ByteBuffer readOnly = ByteBuffer.allocate(1).asReadOnlyBuffer();
    assertThrows(IllegalArgumentException.class, () -> pair.first().read(readOnly));
    assertThrows(IndexOutOfBoundsException.class, () -> pair.first().input().read(into, 4, 2));
  }

  @ParameterizedTest
  @EnumSource
  void aDeadlineEndsAParkedReadAndHarmsNothing(Kind kind) throws Exception {
    Net.Pair pair = connect(kind);
    Conn conn = pair.first();
    Task<Integer> read = parked(conn.input()::read);
    Task<Integer> queued = parked(conn.input()::read);
    long start = System.nanoTime();
    conn.readDeadline(soon());
    assertFails(SocketTimeoutException.class, read);
    assertFails(SocketTimeoutException.class, queued);
    assertTrue(System.nanoTime() - start >= 29_000_000);
    assertThrows(SocketTimeoutException.class, conn.input()::read);
    assertCarries(conn, pair.second(), "writes have their own deadline");
    conn.readDeadline(null);
    assertCarries(pair.second(), conn, "cleared");
  }

  @ParameterizedTest
  @EnumSource
  void aDeadlineThatWasMovedDoesNotFire(Kind kind) throws Exception {
    Net.Pair pair = connect(kind);
    Task<Integer> read;
    while (true) {
      Instant first = soon();
      pair.first().readDeadline(first);
      read = scheduler.async(pair.first().input()::read);
      Thread.sleep(5); // Usually lets it park; the test holds either way.
      pair.first().readDeadline(Instant.MAX);
      if (Instant.now().isBefore(first)) {
        break;
      }
      pair.first().readDeadline(Instant.MIN); // This thread was too slow to move it in time.
      assertFails(SocketTimeoutException.class, read);
    }
    scheduler.run(() -> Go.sleep(Duration.ofMillis(40)));
    pair.second().output().write(7);
    assertEquals(7, read.await());
  }

  @ParameterizedTest
  @EnumSource
  void oneDeadlineCoversBothDirections(Kind kind) throws Exception {
    Net.Pair pair = connect(kind);
    Conn conn = pair.first();
    Task<Integer> read = parked(conn.input()::read);
    Task<Integer> write = parked(() -> conn.write(ByteBuffer.allocate(FLOOD)));
    conn.deadline(soon());
    assertFails(SocketTimeoutException.class, read);
    pair.second()
        .input()
        .skipNBytes(assertFails(SocketTimeoutException.class, write).bytesTransferred);
    conn.deadline(null);
    assertCarries(conn, pair.second(), "out");
    assertCarries(pair.second(), conn, "in");
  }

  @Test
  void aPastDeadlineFailsAReadThatHasData() throws Exception {
    Net.Pair pair = connect(Kind.TCP4);
    pair.second().output().write(7);
    pair.first().readDeadline(Instant.EPOCH);
    assertThrows(SocketTimeoutException.class, pair.first().input()::read);
    pair.first().readDeadline(null);
    assertEquals(7, pair.first().input().read());
  }

  @ParameterizedTest
  @EnumSource
  void aWriteToAPeerThatStopsReadingSaysHowFarItGot(Kind kind) throws Exception {
    Net.Pair pair = connect(kind);
    ByteBuffer flood = ByteBuffer.allocate(FLOOD);
    Task<Integer> write = parked(() -> pair.first().write(flood));
    pair.second().input().skipNBytes(1000);
    pair.first().writeDeadline(soon());
    int written = assertFails(SocketTimeoutException.class, write).bytesTransferred;
    assertEquals(flood.position(), written);
    assertEquals(FLOOD, flood.limit());
    pair.first().closeWrite();
    assertEquals(written - 1000, pair.second().input().transferTo(OutputStream.nullOutputStream()));
  }

  @ParameterizedTest
  @EnumSource
  void anInterruptKeepsTheFlagAndTheConnection(Kind kind) throws Exception {
    Net.Pair pair = connect(kind);
    var flagsKept = new AtomicInteger();
    Body read =
        () -> {
          assertThrowsExactly(InterruptedIOException.class, pair.first().input()::read);
          assertThrowsExactly(InterruptedIOException.class, () -> pair.first().output().write(1));
          flagsKept.addAndGet(Thread.interrupted() ? 1 : 0);
        };
    Goroutine reader = scheduler.spawn(read);
    Await.parked(reader);
    Goroutine queued = scheduler.spawn(read);
    Await.parked(queued);
    for (Goroutine goroutine : List.of(queued, reader)) {
      goroutine.cancel();
      goroutine.join();
    }
    assertEquals(2, flagsKept.get());
    assertCarries(pair.second(), pair.first(), "still open");
  }

  @ParameterizedTest
  @EnumSource
  void closeWakesEveryWaiterAndOutranksADeadline(Kind kind) throws Exception {
    Conn conn = connect(kind).first();
    var waiters = new ArrayList<Task<Integer>>();
    for (int i = 0; i < 3; i++) {
      waiters.add(parked(conn.input()::read));
      waiters.add(parked(() -> conn.write(ByteBuffer.allocate(FLOOD))));
    }
    conn.close();
    waiters.forEach(waiter -> assertFails(ClosedChannelException.class, waiter));
    conn.readDeadline(Instant.EPOCH);
    assertThrows(ClosedChannelException.class, conn.input()::read);
    assertThrows(ClosedChannelException.class, conn::closeWrite);
    assertFalse(conn.isOpen());
    conn.close();
  }

  @ParameterizedTest
  @EnumSource
  void thePeersCloseEndsAReadAndFailsAWrite(Kind kind) throws Exception {
    Net.Pair quiet = connect(kind);
    Task<Integer> read = parked(quiet.first().input()::read);
    quiet.second().close();
    assertEquals(-1, read.await());
    Net.Pair flooded = connect(kind);
    Task<Integer> write = parked(() -> flooded.first().write(ByteBuffer.allocate(FLOOD)));
    flooded.second().close();
    assertFails(SocketException.class, write);
  }

  @ParameterizedTest
  @EnumSource
  void writesNeverInterleave(Kind kind) throws Exception {
    Net.Pair pair = connect(kind);
    int size = 300_000;
    for (int writer = 0; writer < 8; writer++) {
      byte[] message = new byte[size];
      Arrays.fill(message, (byte) writer);
      scheduler.spawn(() -> pair.first().output().write(message));
    }
    var seen = new HashSet<Byte>();
    for (int i = 0; i < 8; i++) {
      byte[] message = pair.second().input().readNBytes(size);
      byte[] uniform = new byte[size];
      Arrays.fill(uniform, message[0]);
      assertArrayEquals(uniform, message);
      assertTrue(seen.add(message[0]));
    }
  }

  @ParameterizedTest
  @EnumSource
  void readersOfEveryKindShareAConnection(Kind kind) throws Exception {
    Net.Pair pair = connect(kind);
    Callable<Long> sum =
        () -> {
          long total = 0;
          for (int value; (value = pair.first().input().read()) >= 0; ) {
            total += value;
          }
          return total;
        };
    var platform = new FutureTask<>(sum);
    var virtual = new FutureTask<>(sum);
    Scheduler other = closeLater(Scheduler.builder().maxProcs(1).build());
    List<Future<Long>> readers = List.of(scheduler.async(sum), other.async(sum), platform, virtual);
    Thread.ofPlatform().start(platform);
    Thread.ofVirtual().start(virtual);
    long expected = 0;
    for (int i = 0; i < 2000; i++) {
      pair.second().output().write(i);
      expected += i & 0xff;
    }
    pair.second().closeWrite();
    for (Future<Long> reader : readers) {
      expected -= reader.get();
    }
    assertEquals(0, expected);
  }

  @Test
  void tcpHasGosDefaultsAndTakesOptions() throws Exception {
    Net.Pair pair = connect(Kind.TCP4);
    assertTrue(pair.first().getOption(StandardSocketOptions.TCP_NODELAY));
    assertTrue(pair.second().getOption(StandardSocketOptions.TCP_NODELAY));
    pair.first().setOption(StandardSocketOptions.TCP_NODELAY, false);
    assertFalse(pair.first().getOption(StandardSocketOptions.TCP_NODELAY));
    pair.first().close();
    assertEquals(pair.first().localAddress(), pair.second().remoteAddress());
    assertEquals(pair.first().remoteAddress(), pair.second().localAddress());
  }
}
