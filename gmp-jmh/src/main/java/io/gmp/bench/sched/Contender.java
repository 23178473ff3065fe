package io.gmp.bench.sched;

import io.gmp.Go;
import io.gmp.sync.WaitGroup;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;

/**
 * A runtime's own way to start a task and to wait for some, so that all do the very same work. A
 * benchmark's JVM uses only one, which lets the JIT inline these calls.
 */
public interface Contender {
  Contender GMP =
      new Contender() {
        @Override
        public void start(Runnable task) {
          Go.spawn(task);
        }

        @Override
        public Latch latch(int count) {
          return new GmpLatch(count);
        }
      };

  Contender VIRTUAL_THREADS = Thread::startVirtualThread;

  static Contender of(Executor executor) {
    return executor::execute;
  }

  void start(Runnable task);

  default Latch latch(int count) {
    return new JdkLatch(count);
  }

  /** Runs {@code body} as {@code count} tasks, waits for them, and adds up their results. */
  default long sum(int count, LongSupplier body) {
    var results = new long[count];
    Latch done = latch(count);
    for (int i = 0; i < count; i++) {
      int slot = i;
      start(
          () -> {
            results[slot] = body.getAsLong();
            done.countDown();
          });
    }
    done.join();
    long sum = 0;
    for (long result : results) {
      sum += result;
    }
    return sum;
  }

  /** Opens when it has been counted down to zero. */
  interface Latch {
    void countDown();

    void await() throws InterruptedException;

    /** Waits inside a {@link Runnable}. Nothing interrupts a benchmark's tasks. */
    default void join() {
      try {
        await();
      } catch (InterruptedException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  /** gmp's latch. */
  record GmpLatch(WaitGroup group) implements Latch {
    GmpLatch(int count) {
      this(new WaitGroup());
      group.add(count);
    }

    @Override
    public void countDown() {
      group.done();
    }

    @Override
    public void await() throws InterruptedException {
      group.await();
    }
  }

  /** The JDK's latch. */
  final class JdkLatch extends CountDownLatch implements Latch {
    JdkLatch(int count) {
      super(count);
    }
  }
}
