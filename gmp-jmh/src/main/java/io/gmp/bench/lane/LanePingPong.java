package io.gmp.bench.lane;

import static java.util.Objects.requireNonNull;

import io.gmp.Go;
import io.gmp.Task;
import io.gmp.chan.Chan;
import java.util.ArrayList;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;

/** Pairs of goroutines that pass a number back and forth. The pairs are spread over the lanes. */
@OperationsPerInvocation(2 * LanePingPong.TRIPS)
public class LanePingPong extends LaneCost {
  static final int TRIPS = 50_000;

  @Param({"1", "1000"})
  public int pairs;

  @Override
  long run(Lanes lanes) throws Exception {
    var tasks = new ArrayList<Task<Long>>();
    for (int pair = 0; pair < pairs; pair++) {
      tasks.add(lanes.async(pair, () -> play(TRIPS / pairs)));
    }
    long sum = 0;
    for (Task<Long> task : tasks) {
      sum += task.get();
    }
    return check(TRIPS, sum);
  }

  private static long play(int trips) throws InterruptedException {
    Chan<Integer> ping = Chan.unbuffered();
    Chan<Integer> pong = Chan.unbuffered();
    Go.spawn(
        () -> {
          for (int i = 0; i < trips; i++) {
            pong.send(requireNonNull(ping.receive()));
          }
        });
    long sum = 0;
    for (int i = 0; i < trips; i++) {
      ping.send(1);
      sum += requireNonNull(pong.receive());
    }
    return sum;
  }
}
