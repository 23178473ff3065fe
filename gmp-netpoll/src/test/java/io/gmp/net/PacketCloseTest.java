package io.gmp.net;

import static io.gmp.testing.ChildProgram.Result.success;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.testing.Await;
import io.gmp.testing.ChildProgram;
import io.gmp.testing.JdkCleaner;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/**
 * The JDK closes a datagram socket under its cleaner's monitor. Were the polling thread to queue
 * there behind a goroutine, it would wait for a goroutine that waits for its P.
 */
final class PacketCloseTest {
  @Test
  void thePollerDoesNotQueueBehindAGoroutineThatOpensASocket() throws Exception {
    assertEquals(success("true true"), ChildProgram.run(Queueing.class, JdkCleaner.flags()));
  }

  static final class Queueing {
    private static final Duration LONG_ENOUGH = Duration.ofSeconds(10);
    private static final InetSocketAddress LOOPBACK =
        new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    private Queueing() {}

    public static void main(String[] args) throws Exception {
      Scheduler scheduler = Scheduler.builder().maxProcs(1).name("one").build();
      // Loading a class opens a file, which takes that monitor too, so there is a rehearsal.
      System.out.println(opensBesideAClose(scheduler, new Object()));
      System.out.println(opensBesideAClose(scheduler, JdkCleaner.monitor()));
    }

    private static boolean opensBesideAClose(Scheduler scheduler, Object monitor) throws Exception {
      PacketConn socket = polledBy(scheduler);
      List<Thread> suspects = new CopyOnWriteArrayList<>(Thread.getAllStackTraces().keySet());
      suspects.removeIf(thread -> !thread.getName().matches("one-(sysmon|m\\d+)"));
      Goroutine opener;
      Goroutine closer;
      synchronized (monitor) {
        opener = scheduler.spawn(() -> open(monitor));
        Await.parked(opener);
        closer =
            scheduler.spawn(
                () -> {
                  suspects.add(Thread.currentThread());
                  socket.close();
                });
        Await.until(() -> anyIsBlocked(suspects) || closer.state() == Goroutine.State.DEAD);
      }
      return opener.join(LONG_ENOUGH) && closer.join(LONG_ENOUGH);
    }

    private static PacketConn polledBy(Scheduler scheduler) throws Exception {
      PacketConn socket = Net.listenPacket(LOOPBACK);
      Goroutine receiver = scheduler.spawn(() -> socket.receive(ByteBuffer.allocate(1)));
      Await.parked(receiver);
      socket.send(ByteBuffer.allocate(1), socket.localAddress());
      receiver.join();
      return socket;
    }

    private static void open(Object monitor) throws Exception {
      synchronized (monitor) {
        Net.listenPacket(LOOPBACK).close();
      }
    }

    private static boolean anyIsBlocked(List<Thread> threads) {
      return threads.stream().anyMatch(thread -> thread.getState() == Thread.State.BLOCKED);
    }
  }
}
