package io.gmp.bench.chan;

import io.gmp.bench.chan.Library.Pipe;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/** Two tasks pass a number back and forth over unbuffered channels. An operation is one way. */
@OperationsPerInvocation(2 * PingPong.TRIPS)
public class PingPong extends ChannelWork {
  static final int TRIPS = 20_000;

  @Override
  Program program() {
    return new Program("pingPong", TRIPS, TRIPS);
  }

  @Override
  long main(Library library) throws InterruptedException {
    Pipe ping = library.pipe(0);
    Pipe pong = library.pipe(0);
    library.spawn(
        () -> {
          for (int i = 0; i < TRIPS; i++) {
            pong.send(ping.receive());
          }
        });
    long sum = 0;
    for (int i = 0; i < TRIPS; i++) {
      ping.send(1);
      sum += pong.receive();
    }
    return sum;
  }
}
