package io.gmp.bench.net;

import java.io.IOException;
import java.time.Duration;

/** A client with one request at a time on each connection. It throws if any request fails. */
public interface Load {
  /** What a client saw. */
  record Round(long requests, Duration elapsed, double percentile99Micros) {}

  Round run(Duration duration) throws IOException, InterruptedException;
}
