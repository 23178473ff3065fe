package workloads;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.ToLongFunction;

/** Computes until told to stop, never blocking, and returns the number of laps it made. */
public final class EndlessLoop implements ToLongFunction<AtomicBoolean> {
  @Override
  public long applyAsLong(AtomicBoolean stop) {
    long laps = 0;
    for (long x = 1; x != 0 && !stop.get(); laps++) {
      x ^= x << 13;
      x ^= x >>> 7;
      x ^= x << 17;
    }
    return laps;
  }
}
