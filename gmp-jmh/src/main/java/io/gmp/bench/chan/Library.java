package io.gmp.bench.chan;

import static java.util.Objects.requireNonNull;

import com.softwaremill.jox.Channel;
import io.gmp.Body;
import io.gmp.Go;
import io.gmp.chan.Chan;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.SynchronousQueue;

/**
 * The Java contenders, so that one program serves them all. A JVM measures only one, and so inlines
 * these calls.
 */
enum Library {
  GMP,
  JDK,
  JOX;

  /** A channel of numbers. Those below 128 need no box, so a row shows the library's allocation. */
  interface Pipe {
    void send(long value) throws InterruptedException;

    long receive() throws InterruptedException;
  }

  Pipe pipe(int capacity) {
    return switch (this) {
      case GMP -> new GmpPipe(Chan.buffered(capacity));
      case JDK ->
          new JdkPipe(
              capacity == 0 ? new SynchronousQueue<>() : new ArrayBlockingQueue<>(capacity));
      case JOX -> new JoxPipe(joxChannel(capacity));
    };
  }

  static Channel<Long> joxChannel(int capacity) {
    return capacity == 0 ? Channel.newRendezvousChannel() : Channel.newBufferedChannel(capacity);
  }

  void spawn(Body body) {
    if (this == GMP) {
      Go.spawn(body);
    } else {
      Thread.startVirtualThread(body);
    }
  }

  /** Runs a program's main task on this library's scheduler. */
  long run(Callable<Long> main) throws Exception {
    var task = new FutureTask<>(main);
    spawn(task::run);
    return task.get();
  }

  private record GmpPipe(Chan<Long> chan) implements Pipe {
    @Override
    public void send(long value) throws InterruptedException {
      chan.send(value);
    }

    @Override
    public long receive() throws InterruptedException {
      return requireNonNull(chan.receive());
    }
  }

  private record JdkPipe(BlockingQueue<Long> queue) implements Pipe {
    @Override
    public void send(long value) throws InterruptedException {
      queue.put(value);
    }

    @Override
    public long receive() throws InterruptedException {
      return queue.take();
    }
  }

  private record JoxPipe(Channel<Long> channel) implements Pipe {
    @Override
    public void send(long value) throws InterruptedException {
      channel.send(value);
    }

    @Override
    public long receive() throws InterruptedException {
      return channel.receive();
    }
  }
}
