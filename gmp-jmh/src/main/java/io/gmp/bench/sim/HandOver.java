package io.gmp.bench.sim;

import static java.util.Objects.requireNonNull;

import io.gmp.Go;
import io.gmp.bench.harness.Work;
import io.gmp.chan.Chan;
import io.gmp.sim.Simulation;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/**
 * Two goroutines pass a number back and forth. An operation is one hand-over, which is several
 * steps of a simulation: there is a choice before and after each send and receive.
 */
@OperationsPerInvocation(2 * HandOver.TRIPS)
public class HandOver extends Work {
  static final int TRIPS = 20_000;

  private long seed;
  private long sum;

  @Benchmark
  public long gmp() throws Exception {
    Simulation.run(seed++, this::pingPong);
    return check(TRIPS, sum);
  }

  @Benchmark
  public long realScheduler() throws InterruptedException {
    Go.scheduler().run(this::pingPong);
    return check(TRIPS, sum);
  }

  private void pingPong() throws InterruptedException {
    var ping = Chan.<Integer>unbuffered();
    var pong = Chan.<Integer>unbuffered();
    Go.spawn(
        () -> {
          for (int number : ping) {
            pong.send(number);
          }
        });
    sum = 0;
    for (int i = 0; i < TRIPS; i++) {
      ping.send(1);
      sum += requireNonNull(pong.receive());
    }
    ping.close();
  }
}
