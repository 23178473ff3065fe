package io.gmp.net;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.gmp.Body;
import io.gmp.Lane;
import io.gmp.Task;
import io.gmp.testing.Await;
import io.gmp.testing.Hogs;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Goroutines that wait on {@link Net}'s sockets or the JDK's, in lanes. */
final class InLanesTest extends Fixture {
  private static final int TIMEOUT_MILLIS = 30;

  enum Sockets {
    NET,
    JDK
  }

  private record End(InputStream input, OutputStream output, Body setTimeout) {}

  private List<End> connect(Sockets sockets) throws IOException {
    if (sockets == Sockets.NET) {
      Net.Pair pair = connect(Kind.TCP4);
      return List.of(end(pair.first()), end(pair.second()));
    }
    try (var server = new ServerSocket(0, 1, LOOPBACK.getAddress())) {
      Socket client = closeLater(new Socket(server.getInetAddress(), server.getLocalPort()));
      return List.of(end(client), end(closeLater(server.accept())));
    }
  }

  private static End end(Conn conn) {
    return new End(conn.input(), conn.output(), () -> conn.deadline(soon()));
  }

  private static End end(Socket socket) throws IOException {
    socket.setTcpNoDelay(true);
    return new End(
        socket.getInputStream(),
        socket.getOutputStream(),
        () -> socket.setSoTimeout(TIMEOUT_MILLIS));
  }

  @ParameterizedTest
  @EnumSource
  void everyKindOfLaneTalksToEveryOtherBesideABusyOne(Sockets sockets) throws Exception {
    List<Lane> lanes =
        List.of(
            scheduler.lane("plain").build(),
            scheduler.lane("capped").maxProcs(1).build(),
            scheduler.lane("background").background().build());
    List<Task<byte[]>> ends = new ArrayList<>();
    try (Hogs hogs = new Hogs()) {
      Lane busy = scheduler.lane("busy").background().build();
      for (int i = 0; i < scheduler.maxProcs(); i++) {
        busy.spawn(() -> hogs.repeat(() -> {}));
      }
      for (Lane one : lanes) {
        for (Lane other : lanes) {
          List<End> pair = connect(sockets);
          ends.add(one.async(() -> exchange(pair.get(0))));
          ends.add(other.async(() -> exchange(pair.get(1))));
        }
      }
      for (Task<byte[]> end : ends) {
        assertArrayEquals(new byte[] {0, 1, 2, 3, 4, 5, 6, 7}, end.get());
      }
    }
  }

  private static byte[] exchange(End end) throws IOException {
    byte[] received = new byte[8];
    for (int i = 0; i < received.length; i++) {
      end.output().write(i);
      received[i] = (byte) end.input().read();
    }
    return received;
  }

  /** The poll must queue the reader in its own lane, and not run it on the P that polled. */
  @ParameterizedTest
  @EnumSource
  void aReaderWhoseBytesArriveKeepsToItsLanesCap(Sockets sockets) throws Exception {
    Lane lane = scheduler.lane("capped").maxProcs(1).build();
    List<End> pair = connect(sockets);
    var thread = new AtomicReference<Thread>();
    Task<Integer> reader =
        lane.async(
            () -> {
              thread.set(Thread.currentThread());
              return pair.get(0).input().read();
            });
    Await.until(() -> thread.get() != null && isParked(thread.get()));
    try (Hogs hogs = new Hogs()) {
      lane.spawn(hogs::spin);
      hogs.awaitStarted(1);
      pair.get(1).output().write(7);
      Await.until(() -> lane.stats().runnable() == 1 || reader.isDone());
      assertFalse(scheduler.call(reader::isDone));
    }
    assertEquals(7, reader.get());
  }

  @ParameterizedTest
  @EnumSource
  void aReadTimesOutInABackgroundLane(Sockets sockets) throws Exception {
    End end = connect(sockets).get(0);
    end.setTimeout().execute();
    Lane lane = scheduler.lane("background").background().maxProcs(1).build();
    assertThrows(SocketTimeoutException.class, () -> lane.call(() -> end.input().read()));
  }
}
