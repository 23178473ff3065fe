package io.gmp.bench.chan;

import io.gmp.bench.chan.Library.Pipe;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Warmup;

/**
 * Each task spawns ten and sums what they send, down to a million leaves. An operation is one leaf.
 * The channels have no buffer, as in the original; {@code -p capacity=10} gives them one.
 */
@OperationsPerInvocation(Skynet.LEAVES)
@Warmup(iterations = 4, time = 1)
@Measurement(iterations = 3, time = 1)
public class Skynet extends ChannelWork {
  static final int LEAVES = 1_000_000;
  private static final int FAN_OUT = 10;

  @Param("0")
  public int capacity;

  @Override
  Program program() {
    return new Program("skynet", LEAVES * (LEAVES - 1L) / 2, LEAVES, capacity);
  }

  @Override
  long main(Library library) throws InterruptedException {
    return node(library, 0, LEAVES);
  }

  private long node(Library library, int first, int leaves) throws InterruptedException {
    if (leaves == 1) {
      return first;
    }
    Pipe results = library.pipe(capacity);
    int share = leaves / FAN_OUT;
    for (int child = 0; child < FAN_OUT; child++) {
      int from = first + child * share;
      library.spawn(() -> results.send(node(library, from, share)));
    }
    return sum(results, FAN_OUT);
  }
}
