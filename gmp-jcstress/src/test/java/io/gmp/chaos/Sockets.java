package io.gmp.chaos;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.gmp.Go;
import io.gmp.net.Conn;
import io.gmp.net.Listener;
import io.gmp.net.Net;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.time.Instant;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;

/** Acts on loopback sockets, in which each byte must arrive once. */
final class Sockets {
  private Sockets() {}

  private static Listener listen() throws IOException {
    return Net.listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
  }

  static void echo(Round round, SplittableRandom random) throws Exception {
    int clients = random.nextInt(1, 4);
    try (Listener listener = listen()) {
      Cast cast = new Cast(round, random);
      cast.add(clients, own -> serve(listener, own));
      cast.add(
          clients,
          own -> {
            if (own.nextInt(4) == 0) {
              converseThroughTheJdk(listener, own);
            } else {
              converse(round, listener, own);
            }
          });
      cast.join();
    }
  }

  private static void serve(Listener listener, SplittableRandom random) throws Exception {
    try (Conn conn = listener.accept()) {
      ByteBuffer buffer = ByteBuffer.allocate(Dice.oneOf(random, 4_096, 65_536));
      while (read(conn, buffer.clear(), random) >= 0) {
        conn.write(buffer.flip());
      }
    }
  }

  /** A read that times out or is interrupted takes nothing, and returns zero here. */
  private static int read(Conn conn, ByteBuffer target, SplittableRandom random) throws Exception {
    AtomicInteger count = new AtomicInteger();
    int manner = random.nextInt(4);
    conn.readDeadline(manner == 0 ? Instant.now().plus(Dice.brief(random)) : null);
    try {
      if (manner == 1) {
        Dice.impatiently(random, () -> count.set(conn.read(target)));
      } else {
        count.set(conn.read(target));
      }
    } catch (InterruptedIOException e) {
      assertEquals(e instanceof SocketTimeoutException ? 0 : 1, manner);
    }
    return count.get();
  }

  private static void converse(Round round, Listener listener, SplittableRandom random)
      throws Exception {
    try (Conn conn = Net.dial(listener.localAddress())) {
      for (int i = 0; i < 10; i++) {
        byte[] sent = message(random, random.nextInt(40) == 0 ? 2_000_000 : 100);
        Cast writer = new Cast(round, random);
        writer.add(_ -> conn.write(ByteBuffer.wrap(sent)));
        ByteBuffer received = ByteBuffer.allocate(sent.length);
        while (received.hasRemaining() && read(conn, received, random) >= 0) {
          Dice.dawdle(random);
        }
        writer.join();
        assertEquals(ByteBuffer.wrap(sent), received.flip());
      }
    }
  }

  private static void converseThroughTheJdk(Listener listener, SplittableRandom random)
      throws IOException {
    try (Socket socket = new Socket()) {
      socket.connect(listener.localAddress());
      for (int i = 0; i < 10; i++) {
        byte[] sent = message(random, 100);
        socket.getOutputStream().write(sent);
        assertArrayEquals(sent, socket.getInputStream().readNBytes(sent.length));
      }
    }
  }

  private static byte[] message(SplittableRandom random, int longest) {
    byte[] bytes = new byte[random.nextInt(longest) + 1];
    random.nextBytes(bytes);
    return bytes;
  }

  /** A close ends the waits on that socket, however far they have got. */
  static void hangUp(Round round, SplittableRandom random) throws Exception {
    Cast cast = new Cast(round, random);
    Listener listener = listen();
    Conn near = Net.dial(listener.localAddress());
    try (Conn far = listener.accept()) {
      cast.add(_ -> assertThrows(ClosedChannelException.class, listener::accept));
      cast.add(_ -> assertThrows(ClosedChannelException.class, near.input()::read));
      cast.add(_ -> assertEquals(-1, far.input().read()));
      Go.sleep(Dice.brief(random));
      near.close();
      listener.close();
      cast.join();
    }
  }
}
