package io.gmp.chaos;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;

/** Acts on the JDK's own loopback sockets, whose waits race timeouts, interrupts and closes. */
final class JdkSockets {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
  private static final int MESSAGES = 10;

  private JdkSockets() {}

  /** Each byte arrives once, though reads time out and a write may fill the buffers. */
  static void stream(Round round, SplittableRandom random) throws Exception {
    byte[] sent = new byte[random.nextInt(20) == 0 ? 4_000_000 : MESSAGES];
    random.nextBytes(sent);
    try (ServerSocket listener = new ServerSocket(0, 1, LOOPBACK)) {
      Cast cast = new Cast(round, random);
      cast.add(own -> assertArrayEquals(sent, receive(listener, sent.length, own)));
      cast.add(
          own -> {
            try (Socket socket = new Socket(LOOPBACK, listener.getLocalPort())) {
              socket.setTcpNoDelay(true);
              int piece = sent.length / MESSAGES;
              for (int i = 0; i < MESSAGES; i++) {
                Go.sleep(Dice.brief(own));
                socket.getOutputStream().write(sent, i * piece, piece);
                assertEquals(i, socket.getInputStream().read());
              }
            }
          });
      cast.join();
    }
  }

  /** Acknowledges each piece, so that no later one can make up for a lost wake-up. */
  private static byte[] receive(ServerSocket listener, int length, SplittableRandom random)
      throws Exception {
    byte[] received = new byte[length];
    listener.setSoTimeout(random.nextInt(2));
    try (Socket socket = despiteTimeouts(listener::accept)) {
      socket.setTcpNoDelay(true);
      for (int i = 0, done = 0; i < MESSAGES; i++) {
        while (done < length / MESSAGES * (i + 1)) {
          socket.setSoTimeout(random.nextInt(2));
          try {
            int count = socket.getInputStream().read(received, done, length - done);
            assertTrue(count > 0);
            done += count;
          } catch (SocketTimeoutException e) {
            Dice.dawdle(random); // The next read may have no timeout.
          }
        }
        socket.getOutputStream().write(i);
      }
    }
    return received;
  }

  private static <T> T despiteTimeouts(Callable<T> call) throws Exception {
    while (true) {
      try {
        return call.call();
      } catch (SocketTimeoutException e) {
        // Try again.
      }
    }
  }

  /** Two players pass one datagram back and forth. */
  static void datagrams(Round round, SplittableRandom random) throws Exception {
    try (DatagramSocket left = new DatagramSocket(0, LOOPBACK);
        DatagramSocket right = new DatagramSocket(0, LOOPBACK)) {
      left.connect(right.getLocalSocketAddress());
      right.connect(left.getLocalSocketAddress());
      Cast cast = new Cast(round, random);
      cast.add(own -> passBack(left, 0, own));
      cast.add(own -> passBack(right, 1, own));
      right.send(new DatagramPacket(new byte[] {0}, 1));
      cast.join();
    }
  }

  private static void passBack(DatagramSocket socket, int first, SplittableRandom random)
      throws Exception {
    DatagramPacket packet = new DatagramPacket(new byte[1], 1);
    for (int expected = first; expected < MESSAGES; expected += 2) {
      socket.setSoTimeout(random.nextInt(2));
      despiteTimeouts(
          () -> {
            socket.receive(packet);
            return true;
          });
      assertEquals(expected, packet.getData()[0]++);
      Go.sleep(Dice.brief(random));
      socket.send(packet);
    }
  }

  /**
   * A byte may arrive as a close or an interrupt ends the reader's wait. Its next wait ends too.
   */
  @SuppressWarnings("try")
  static void hangUp(Round round, SplittableRandom random) throws Exception {
    boolean interrupts = random.nextBoolean();
    try (var listener = ServerSocketChannel.open().bind(new InetSocketAddress(LOOPBACK, 0));
        SocketChannel near = SocketChannel.open(listener.getLocalAddress());
        SocketChannel far = listener.accept()) {
      Cast cast = new Cast(round, random);
      cast.add(
          own -> {
            if (interrupts) {
              Dice.impatiently(own, () -> readUntilClosed(near));
            } else {
              readUntilClosed(near);
            }
          });
      cast.add(
          own -> {
            Go.sleep(Dice.brief(own));
            far.write(ByteBuffer.allocate(1));
          });
      if (!interrupts) {
        Go.sleep(Dice.brief(random));
        near.close();
      }
      cast.join();
    }
  }

  private static void readUntilClosed(SocketChannel channel) throws IOException {
    ByteBuffer buffer = ByteBuffer.allocate(2);
    try {
      while (channel.read(buffer) > 0) {
        assertEquals(1, buffer.position());
      }
    } catch (ClosedChannelException expected) {
      // The only way out, since the peer stays open.
    }
    assertFalse(channel.isOpen());
  }
}
