package io.gmp.bench.lane;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntToLongFunction;

/**
 * A server that computes on request, on JDK sockets. src/main/go/lanes is the same in Go. A request
 * is three ints and a long: operation, group, steps and tag. A reply is the tag and a result.
 * Requests on one connection overlap, as in HTTP/2.
 */
final class ComputeServer {
  /** Replies with the result of the steps, or with {@link #REFUSED}. */
  static final int COMPUTE = 0;

  /** Starts as many endless series of jobs as the tag says. Has no reply. */
  static final int START_JOBS = 1;

  /** Replies with the number of the group's jobs that have ended. */
  static final int COUNT_JOBS = 2;

  static final long REFUSED = 0;

  private final IntToLongFunction computation;
  private final List<Dispatcher> groups;
  private final AtomicLongArray jobsDone;

  ComputeServer(IntToLongFunction computation, List<Dispatcher> groups) {
    this.computation = computation;
    this.groups = groups;
    jobsDone = new AtomicLongArray(groups.size());
  }

  /** Serves until the JVM ends, with a task of {@code readers} a connection. Returns the port. */
  int start(Executor readers) throws IOException {
    var listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    Thread.ofPlatform()
        .start(
            unchecked(
                () -> {
                  while (true) {
                    Socket socket = listener.accept();
                    readers.execute(unchecked(() -> serve(socket)));
                  }
                }));
    return listener.getLocalPort();
  }

  private void serve(Socket socket) throws IOException {
    socket.setTcpNoDelay(true);
    var in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    var replies = new Replies(socket.getOutputStream(), new ReentrantLock());
    while (true) {
      int operation = in.readInt();
      int group = in.readInt();
      int steps = in.readInt();
      long tag = in.readLong();
      switch (operation) {
        case COMPUTE ->
            groups
                .get(group)
                .dispatch(
                    () -> replies.send(tag, computation.applyAsLong(steps)),
                    () -> replies.send(tag, REFUSED));
        case START_JOBS -> {
          for (int i = 0; i < tag; i++) {
            startJob(group, steps);
          }
        }
        case COUNT_JOBS -> replies.send(tag, jobsDone.get(group));
        default -> throw new IOException("No operation " + operation);
      }
    }
  }

  private void startJob(int group, int steps) {
    Runnable job =
        () -> {
          jobsDone.addAndGet(group, computation.applyAsLong(steps) == REFUSED ? 0 : 1);
          startJob(group, steps);
        };
    groups.get(group).dispatch(job, () -> {});
  }

  private record Replies(OutputStream out, ReentrantLock lock) {
    void send(long tag, long result) {
      lock.lock();
      try {
        out.write(ByteBuffer.allocate(16).putLong(tag).putLong(result).array());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      } finally {
        lock.unlock();
      }
    }
  }

  interface IoTask {
    void run() throws IOException;
  }

  static Runnable unchecked(IoTask task) {
    return () -> {
      try {
        task.run();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    };
  }
}
