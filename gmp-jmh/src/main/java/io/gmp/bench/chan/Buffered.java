package io.gmp.bench.chan;

import io.gmp.bench.chan.Library.Pipe;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;

/** Producers and as many consumers share a buffer of 128. An operation is one element. */
@OperationsPerInvocation(Buffered.ELEMENTS)
public class Buffered extends ChannelWork {
  static final int ELEMENTS = 200_000;
  private static final int CAPACITY = 128;

  @Param({"1", "8"})
  public int pairs;

  @Override
  Program program() {
    return new Program("buffered", ELEMENTS, CAPACITY, pairs, ELEMENTS / pairs);
  }

  @Override
  long main(Library library) throws InterruptedException {
    int each = ELEMENTS / pairs;
    Pipe shared = library.pipe(CAPACITY);
    Pipe sums = library.pipe(pairs);
    for (int pair = 0; pair < pairs; pair++) {
      library.spawn(
          () -> {
            for (int i = 0; i < each; i++) {
              shared.send(1);
            }
          });
      library.spawn(() -> sums.send(sum(shared, each)));
    }
    return sum(sums, pairs);
  }
}
