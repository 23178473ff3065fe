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
import java.nio.channels.ClosedChannelException;
import java.time.Instant;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** What sockets and pipes share: the start and end of each call, deadlines, and the streams. */
abstract sealed class AbstractConn implements Conn permits SocketConn, PipeConn {
  /**
   * The most bytes moved by one attempt. The JDK copies a heap buffer to native memory at each
   * attempt, so without a bound a large write would take quadratic time.
   */
  static final int MAX_TRANSFER = 128 * 1024;

  final Direction in;
  final Direction out;

  private final Input input = new Input();
  private final Output output = new Output();
  private final AtomicReference<@Nullable Socket> socket = new AtomicReference<>();

  private volatile boolean writeClosed;

  AbstractConn(Direction in, Direction out) {
    this.in = in;
    this.out = out;
  }

  /** Reads into a buffer that has room. The caller has begun a call on that side. */
  abstract int receive(ByteBuffer target, long callDeadline) throws IOException;

  /** Reads what has arrived, which may be nothing. It ignores deadlines and needs no call. */
  abstract int tryReceive(ByteBuffer target) throws IOException;

  /** Returns how many bytes a read would find. */
  abstract int available() throws IOException;

  /** Writes all of a buffer that is not empty. The caller has begun a call on that side. */
  abstract void send(ByteBuffer source) throws IOException;

  /** Makes reads, waiting or later, find the end of the stream. */
  abstract void shutdownInput() throws IOException;

  /** Ends writes, and has the peer find the end of the stream. */
  abstract void shutdownOutput() throws IOException;

  abstract Set<SocketOption<?>> supportedOptions();

  /** Returns the JDK's view of a TCP channel, which alone offers urgent data; else null. */
  abstract @Nullable Socket tcpSocket() throws IOException;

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

  /** Reads as a stream does. {@link Direction} explains {@code callDeadline}. */
  final int read(byte[] bytes, int offset, int length, long callDeadline) throws IOException {
    Objects.checkFromIndexSize(offset, length, bytes.length);
    in.begin(callDeadline);
    try {
      return length == 0 ? 0 : receive(input.arrays.wrap(bytes, offset, length), callDeadline);
    } finally {
      in.end();
    }
  }

  final int readByte(long callDeadline) throws IOException {
    in.begin(callDeadline);
    try {
      ByteBuffer one = input.arrays.oneByte();
      return receive(one, callDeadline) < 0 ? -1 : Byte.toUnsignedInt(one.get(0));
    } finally {
      in.end();
    }
  }

  @Override
  public final int write(ByteBuffer source) throws IOException {
    requireNonNull(source, "source");
    out.begin(NEVER);
    try {
      return sendAll(source);
    } finally {
      out.end();
    }
  }

  private int sendAll(ByteBuffer source) throws IOException {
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
  public final void deadline(@Nullable Instant deadline) {
    Direction.deadline(deadline, out, in);
  }

  @Override
  public final void closeWrite() throws IOException {
    ensureOpen();
    writeClosed = true;
    shutdownOutput();
  }

  /** Returns whether {@link #closeWrite} has been called; a full close does not count. */
  final boolean isWriteClosed() {
    return writeClosed;
  }

  @Override
  public final Socket asSocket() {
    return requireNonNull(socket.updateAndGet(old -> old == null ? ConnSocket.of(this) : old));
  }

  @Override
  public final boolean isOpen() {
    return !in.isClosed();
  }

  final void ensureOpen() throws ClosedChannelException {
    if (!isOpen()) {
      throw new ClosedChannelException();
    }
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
    public int available() throws IOException {
      return AbstractConn.this.available();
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
        sendAll(arrays.oneByte().put(0, (byte) value));
      } finally {
        out.end();
      }
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      Objects.checkFromIndexSize(offset, length, bytes.length);
      out.begin(NEVER);
      try {
        sendAll(arrays.wrap(bytes, offset, length));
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
