package io.gmp.internal.jdk;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.Pipe;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntBinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Checks {@link SocketHook} on a pipe. It is the carrier of one virtual thread, and runs that by
 * hand through a read that data ends and a read that a close ends.
 */
final class SocketSelfTest extends Thread implements IntBinaryOperator, Executor {
  private final Pipe pipe = Pipe.open();
  private final Epoll epoll = new Epoll(1);
  private final List<Integer> requests = new ArrayList<>();
  private @Nullable Runnable submitted;
  private int descriptor = -1;
  private int bytesRead;
  private boolean sawClose;
  private boolean passed;

  private SocketSelfTest() throws IOException {
    super(null, null, "gmp-socket-self-test", 0, false);
    setDaemon(true);
  }

  /** Runs the test, and waits for it. */
  static boolean passes() throws IOException, InterruptedException {
    SocketSelfTest test = new SocketSelfTest();
    test.start();
    test.join();
    return test.passed;
  }

  @Override
  public void run() {
    try (Pipe.SourceChannel source = pipe.source();
        Pipe.SinkChannel sink = pipe.sink()) {
      passed = drive(source, sink);
    } catch (IOException | RuntimeException differs) {
      passed = false;
    } finally {
      epoll.close();
    }
  }

  private boolean drive(Pipe.SourceChannel source, Pipe.SinkChannel sink) throws IOException {
    Thread reader = VirtualThreads.create(this, this::readTwice, false);
    reader.start();
    resume();
    if (!epoll.armOnce(descriptor, Epoll.IN) || epoll.await(0) != 0) {
      return false;
    }
    sink.write(ByteBuffer.allocate(1));
    if (epoll.await(0) != 1 || epoll.ready(0) != descriptor) {
      return false;
    }
    LockSupport.unpark(reader);
    resume();
    source.close();
    resume();
    int read = SocketHook.READ;
    return bytesRead == 1 && sawClose && requests.equals(List.of(read, -read, read, -read));
  }

  private void resume() {
    Runnable continuation = requireNonNull(submitted);
    submitted = null;
    continuation.run();
  }

  private void readTwice() {
    try {
      bytesRead = pipe.source().read(ByteBuffer.allocate(1));
      pipe.source().read(ByteBuffer.allocate(1));
    } catch (IOException e) {
      sawClose = e instanceof ClosedChannelException;
    }
  }

  @Override
  public void execute(Runnable continuation) {
    submitted = continuation;
  }

  @Override
  public int applyAsInt(int request, int waitsFor) {
    requests.add(request);
    descriptor = waitsFor;
    return SocketHook.TAKEN;
  }
}
