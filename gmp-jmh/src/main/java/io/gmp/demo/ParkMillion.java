package io.gmp.demo;

import io.gmp.bench.sched.Contender;
import io.gmp.bench.sched.Crowd;
import java.util.List;
import java.util.Locale;

/**
 * Parks a million goroutines at once, or as many as the heap has ample room for, and wakes them.
 */
record ParkMillion(int goroutines) implements Act {
  private static final int HEAP_BYTES_EACH = 2_500;
  private static final List<Integer> WARM_UPS = List.of(1_000, 20_000, 20_000);

  ParkMillion() {
    this(Math.clamp(Runtime.getRuntime().maxMemory() / HEAP_BYTES_EACH, 1, 1_000_000));
  }

  @Override
  public String title() {
    return String.format(Locale.ROOT, "Parking and waking %,d goroutines", goroutines);
  }

  @Override
  public List<Row> perform() throws InterruptedException {
    // Code compiled before any goroutine has ever woken is thrown away at the wake-up, once for
    // each parked stack, and that costs several times as much as the wake-up itself.
    for (int size : WARM_UPS) {
      Crowd.measure(Contender.GMP, Math.min(size, goroutines));
    }
    Crowd crowd = Crowd.measure(Contender.GMP, goroutines);
    return List.of(
        Row.of(
            "Parked",
            "%,d goroutines in %.2f s, %,.0f bytes each",
            goroutines,
            crowd.parkNanos() / 1e9,
            crowd.bytesEach()),
        Row.of("Woken", "all of them in %.2f s", crowd.wakeNanos() / 1e9));
  }
}
