package io.gmp.bench.unchanged;

import java.util.concurrent.Future;
import java.util.concurrent.SynchronousQueue;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/** One task hands items to another through a {@link SynchronousQueue}. */
@OperationsPerInvocation(SynchronousHandOver.ITEMS)
public class SynchronousHandOver extends Unchanged {
  static final int ITEMS = 10_000;

  @Override
  long run(Threads threads) throws Exception {
    var queue = new SynchronousQueue<Integer>();
    Future<Long> consumer =
        threads
            .executor()
            .submit(
                () -> {
                  long sum = 0;
                  for (int i = 0; i < ITEMS; i++) {
                    sum += queue.take();
                  }
                  return sum;
                });
    for (int i = 0; i < ITEMS; i++) {
      queue.put(1);
    }
    return check(ITEMS, consumer.get());
  }
}
