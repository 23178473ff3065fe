package io.gmp.bench.chan;

import io.gmp.bench.chan.Library.Pipe;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/** A token goes round 1,000 tasks over unbuffered channels. An operation is one hop. */
@OperationsPerInvocation(Ring.TASKS * Ring.LAPS)
public class Ring extends ChannelWork {
  static final int TASKS = 1_000;
  static final int LAPS = 100;

  @Override
  Program program() {
    return new Program("ring", LAPS, TASKS, LAPS);
  }

  @Override
  long main(Library library) throws InterruptedException {
    Pipe first = library.pipe(0);
    Pipe last = first;
    for (int task = 1; task < TASKS; task++) {
      Pipe in = last;
      Pipe out = library.pipe(0);
      library.spawn(
          () -> {
            for (int lap = 0; lap < LAPS; lap++) {
              out.send(in.receive());
            }
          });
      last = out;
    }
    long sum = 0;
    for (int lap = 0; lap < LAPS; lap++) {
      first.send(1);
      sum += last.receive();
    }
    return sum;
  }
}
