package io.gmp.net;

import static io.gmp.internal.timer.Timer.NEVER;

import io.gmp.internal.concurrent.SpinLock;
import io.gmp.internal.wait.Park;
import io.gmp.internal.wait.WaitReason;
import io.gmp.net.internal.Direction;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketOption;
import java.nio.ByteBuffer;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One end of {@link Net#pipe}. It waits as a socket does, but its peer signals it. */
final class PipeConn extends AbstractConn {
  private static final SocketAddress ADDRESS = new Address();

  private static final class Address extends SocketAddress {
    private static final long serialVersionUID = 1;

    @Override
    public String toString() {
      return "pipe";
    }
  }

  /** One direction of the pipe. The reader copies straight from the waiting writer's buffer. */
  private static final class OneWay extends SpinLock {
    // Not IO_WAIT: only the program itself can end these waits, so they can leak.
    final Direction reader = new Direction("read", WaitReason.CHAN_RECEIVE);
    final Direction writer = new Direction("write", WaitReason.CHAN_SEND);

    /** The waiting writer's buffer. Written under the lock, which also guards its position. */
    private volatile @Nullable ByteBuffer offered;

    volatile boolean readerClosed;

    void offer(@Nullable ByteBuffer source) {
      lock();
      offered = source;
      unlock();
    }

    int available() {
      lock();
      try {
        ByteBuffer source = offered;
        return source == null ? 0 : source.remaining();
      } finally {
        unlock();
      }
    }

    boolean hasEnded() {
      return writer.isClosed() || readerClosed;
    }

    int takeInto(ByteBuffer target) {
      lock();
      try {
        ByteBuffer source = offered;
        if (source == null) {
          return 0;
        }
        int count = Math.min(Math.min(source.remaining(), target.remaining()), MAX_TRANSFER);
        target.put(target.position(), source, source.position(), count);
        target.position(target.position() + count);
        source.position(source.position() + count);
        if (!source.hasRemaining()) {
          offered = null;
        }
        return count;
      } finally {
        unlock();
      }
    }
  }

  private final OneWay incoming;
  private final OneWay outgoing;

  private PipeConn(OneWay incoming, OneWay outgoing) {
    super(incoming.reader, outgoing.writer);
    this.incoming = incoming;
    this.outgoing = outgoing;
  }

  static Net.Pair pair() {
    OneWay there = new OneWay();
    OneWay back = new OneWay();
    return new Net.Pair(new PipeConn(back, there), new PipeConn(there, back));
  }

  @Override
  int receive(ByteBuffer target, long callDeadline) throws IOException {
    int count = tryReceive(target);
    while (count == 0) {
      in.await(callDeadline);
      count = tryReceive(target);
    }
    return count;
  }

  @Override
  int tryReceive(ByteBuffer target) throws IOException {
    ensureOpen();
    if (incoming.hasEnded()) {
      return -1;
    }
    int count = incoming.takeInto(target);
    if (count > 0 && incoming.offered == null) {
      incoming.writer.signal();
    }
    return count;
  }

  @Override
  int available() throws IOException {
    ensureOpen();
    return incoming.hasEnded() ? 0 : incoming.available();
  }

  @Override
  void send(ByteBuffer source) throws IOException {
    outgoing.offer(source);
    try {
      outgoing.reader.signal();
      awaitReader();
    } catch (IOException e) {
      outgoing.offer(null);
      if (source.hasRemaining()) {
        throw e;
      }
    }
  }

  private void awaitReader() throws IOException {
    while (outgoing.offered != null) {
      if (outgoing.readerClosed) {
        throw new SocketException("Broken pipe");
      }
      out.await(NEVER);
    }
  }

  @Override
  public SocketAddress localAddress() {
    return ADDRESS;
  }

  @Override
  public SocketAddress remoteAddress() {
    return ADDRESS;
  }

  @Override
  public <T> Conn setOption(SocketOption<T> option, T value) {
    throw unsupported(option);
  }

  @Override
  public <T> T getOption(SocketOption<T> option) {
    throw unsupported(option);
  }

  private static UnsupportedOperationException unsupported(SocketOption<?> option) {
    return new UnsupportedOperationException("a pipe has no option " + option.name());
  }

  @Override
  Set<SocketOption<?>> supportedOptions() {
    return Set.of();
  }

  @Override
  @Nullable Socket tcpSocket() {
    return null;
  }

  @Override
  void shutdownInput() {
    incoming.readerClosed = true;
    incoming.writer.signal();
    in.signal();
  }

  @Override
  public void close() {
    in.close();
    shutdownInput();
    shutdownOutput();
  }

  @Override
  void shutdownOutput() {
    out.close();
    outgoing.reader.signal();
    Park.safePoint();
  }
}
