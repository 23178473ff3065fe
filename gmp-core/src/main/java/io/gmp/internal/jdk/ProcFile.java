package io.gmp.internal.jdk;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Set;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/**
 * Reads a file for sysmon, taking no monitor that a goroutine may want. The JVM can pass a monitor
 * to an unmounted goroutine, and a thread queued behind it then waits until that has a P.
 *
 * <p>A file stream or a {@code FileChannel} would register with the JDK's cleaner, under the one
 * monitor that all of them share. So does the native buffer for a thread's first use of a Path.
 */
final class ProcFile {
  private static final ExecutorService CALLER = new Caller();

  private ProcFile() {}

  /** Gives the calling thread its native buffer, which the JDK then keeps for it. */
  static void prepareCaller() {
    Files.isReadable(Path.of("/proc"));
  }

  /** Reads the start of a file into {@code target}, and returns how many bytes that was. */
  static int read(String path, byte[] target) throws IOException {
    try (var file =
        AsynchronousFileChannel.open(Path.of(path), Set.of(StandardOpenOption.READ), CALLER)) {
      Future<Integer> count = file.read(ByteBuffer.wrap(target), 0);
      if (count.state() != Future.State.SUCCESS) {
        throw new IOException(path, count.exceptionNow());
      }
      return count.resultNow();
    }
  }

  /** Runs each task on the thread that submits it, and never ends. */
  private static final class Caller extends AbstractExecutorService {
    @Override
    public void execute(Runnable task) {
      task.run();
    }

    @Override
    public void shutdown() {}

    @Override
    public List<Runnable> shutdownNow() {
      return List.of();
    }

    @Override
    public boolean isShutdown() {
      return false;
    }

    @Override
    public boolean isTerminated() {
      return false;
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) {
      return false;
    }
  }
}
