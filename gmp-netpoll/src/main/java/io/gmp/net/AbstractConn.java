package io.gmp.net;

import static io.gmp.internal.timer.Timer.NEVER;
import static java.util.Objects.requireNonNull;

import io.gmp.net.internal.Direction;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketOption;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** What sockets and pipes share: turns, deadlines and views. */
abstract sealed class AbstractConn implements Conn permits SocketConn, PipeConn {
  /**
   * The most bytes moved in one step. The JDK copies a heap buffer to native memory at each
   * attempt, so without a bound a large write would take quadratic time.
   */
  static final int MAX_STEP = 128 * 1024;

  final Direction in;
  final Direction out;

  private final Input input = new Input();
  private final Output output = new Output();
  private final AtomicReference<@Nullable Socket> socket = new AtomicReference<>();

  AbstractConn(Direction in, Direction out) {
    this.in = in;
    this.out = out;
  }

  /** Reads into a buffer that has room. The caller has the turn. */
  abstract int receive(ByteBuffer target, long limit) throws IOException;

  /** Writes all of a buffer that is not empty. The caller has the turn. */
  abstract void send(ByteBuffer source) throws IOException;

  /** Makes reads, waiting or later, find the end of the stream. */
  abstract void closeRead() throws IOException;

  abstract Set<SocketOption<?>> supportedOptions();

  @Override
  public final int read(ByteBuffer target) throws IOException {
    if (target.isReadOnly()) {
      throw new IllegalArgumentException("cannot read into a read-only buffer");
    }
    in.begin(NEVER);
    try {
      return target.hasRemaining() ? receive(target, NEVER) : 0;
    } finally {
      in.end();
    }
  }

  /** Reads as a stream does, until the {@link Clock} time {@code limit} at most. */
  final int read(byte[] bytes, int offset, int length, long limit) throws IOException {
    Objects.checkFromIndexSize(offset, length, bytes.length);
    in.begin(limit);
    try {
      return length == 0 ? 0 : receive(input.arrays.wrap(bytes, offset, length), limit);
    } finally {
      in.end();
    }
  }

  final int readByte(long limit) throws IOException {
    in.begin(limit);
    try {
      ByteBuffer one = input.arrays.oneByte();
      return receive(one, limit) < 0 ? -1 : Byte.toUnsignedInt(one.get(0));
    } finally {
      in.end();
    }
  }

  @Override
  public final int write(ByteBuffer source) throws IOException {
    requireNonNull(source, "source");
    out.begin(NEVER);
    try {
      return sendCounting(source);
    } finally {
      out.end();
    }
  }

  private int sendCounting(ByteBuffer source) throws IOException {
    int length = source.remaining();
    try {
      if (length > 0) {
        send(source);
      }
      return length;
    } catch (InterruptedIOException e) {
      e.bytesTransferred = length - source.remaining();
      throw e;
    }
  }

  @Override
  public final InputStream input() {
    return input;
  }

  @Override
  public final OutputStream output() {
    return output;
  }

  @Override
  public final void readDeadline(@Nullable Instant deadline) {
    in.deadline(deadline);
  }

  @Override
  public final void writeDeadline(@Nullable Instant deadline) {
    out.deadline(deadline);
  }

  @Override
  public final Socket asSocket() {
    return requireNonNull(socket.updateAndGet(old -> old == null ? ConnSocket.of(this) : old));
  }

  @Override
  public final boolean isOpen() {
    return !in.isClosed();
  }

  @Override
  public final String toString() {
    return "Conn[" + localAddress() + " -> " + remoteAddress() + "]";
  }

  private final class Input extends InputStream {
    final ArrayWrapper arrays = new ArrayWrapper();

    @Override
    public int read() throws IOException {
      return readByte(NEVER);
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      return AbstractConn.this.read(bytes, offset, length, NEVER);
    }

    @Override
    public void close() throws IOException {
      AbstractConn.this.close();
    }
  }

  private final class Output extends OutputStream {
    private final ArrayWrapper arrays = new ArrayWrapper();

    @Override
    public void write(int value) throws IOException {
      out.begin(NEVER);
      try {
        sendCounting(arrays.oneByte().put(0, (byte) value));
      } finally {
        out.end();
      }
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      Objects.checkFromIndexSize(offset, length, bytes.length);
      out.begin(NEVER);
      try {
        sendCounting(arrays.wrap(bytes, offset, length));
      } finally {
        out.end();
      }
    }

    @Override
    public void close() throws IOException {
      AbstractConn.this.close();
    }
  }
}
