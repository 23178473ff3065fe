package io.gmp.bench.net;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.SocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Arrays;

/** One thread that sends 64 bytes on each connection, checks the reply, and sends others. */
final class EchoClient implements Load {
  private static final int MESSAGE_BYTES = 64;
  private static final int LONGEST_MICROS = 1_000_000;

  private final Selector selector = Selector.open();

  /** How many replies took each number of microseconds. */
  private final int[] histogram = new int[LONGEST_MICROS + 1];

  private long requests;
  private int outstanding;

  EchoClient(SocketAddress server, int connections) throws IOException {
    for (int i = 0; i < connections; i++) {
      SocketChannel channel = SocketChannel.open(server);
      channel.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
      // A reset at the end, so that one trial leaves no ports in TIME_WAIT for the next.
      channel.setOption(StandardSocketOptions.SO_LINGER, 0);
      channel.register(selector, SelectionKey.OP_READ, new Exchange(channel));
    }
  }

  /** Every request is answered before a round ends, so a stranded connection hangs the trial. */
  @Override
  public Round run(Duration duration) throws IOException {
    Arrays.fill(histogram, 0);
    requests = 0;
    long start = System.nanoTime();
    long end = start + duration.toNanos();
    for (SelectionKey key : selector.keys()) {
      exchangeOf(key).send(System.nanoTime());
    }
    while (outstanding > 0) {
      selector.select(key -> exchangeOf(key).receive(end));
    }
    return new Round(requests, Duration.ofNanos(System.nanoTime() - start), percentile99());
  }

  private static Exchange exchangeOf(SelectionKey key) {
    return (Exchange) requireNonNull(key.attachment());
  }

  private int percentile99() {
    int micros = 0;
    for (long seen = histogram[0]; seen * 100 < requests * 99; seen += histogram[micros]) {
      micros++;
    }
    return micros;
  }

  private final class Exchange {
    private final SocketChannel channel;
    private final ByteBuffer message = ByteBuffer.allocateDirect(MESSAGE_BYTES);
    private final ByteBuffer reply = ByteBuffer.allocateDirect(MESSAGE_BYTES);
    private long sentAt;

    Exchange(SocketChannel channel) {
      this.channel = channel;
    }

    void send(long now) throws IOException {
      sentAt = now;
      outstanding++;
      message.clear().putLong(0, now).putLong(MESSAGE_BYTES - Long.BYTES, ~now);
      if (channel.write(message) != MESSAGE_BYTES) {
        throw new IOException("a short write");
      }
    }

    void receive(long end) {
      try {
        if (channel.read(reply) < 0) {
          throw new IOException("the server hung up");
        }
        if (!reply.hasRemaining()) {
          long now = record();
          if (now < end) {
            send(now);
          }
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    private long record() throws IOException {
      if (!reply.clear().equals(message.clear())) {
        throw new IOException("a wrong reply");
      }
      long now = System.nanoTime();
      histogram[(int) Math.min((now - sentAt) / 1000, LONGEST_MICROS)]++;
      requests++;
      outstanding--;
      return now;
    }
  }
}
