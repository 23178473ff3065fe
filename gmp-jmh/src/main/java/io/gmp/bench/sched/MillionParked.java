package io.gmp.bench.sched;

import io.gmp.bench.harness.Experiment;
import io.gmp.bench.harness.GoPeer;
import io.gmp.bench.harness.Trial;
import java.io.IOException;
import java.util.List;

/** Parks and wakes a million tasks, and compares the cost with that of 100,000. */
public class MillionParked extends Experiment {
  private static final int WARM_UPS = 2;
  private static final int SMALL = 100_000;
  private static final int LARGE = 1_000_000;

  /** Room for the million from the start, so that the time is not that of growing the heap. */
  @Override
  protected List<String> jvmFlags(String contender) {
    return contender.equals("go") ? List.of() : List.of("-Xms3g");
  }

  public void gmp(Trial trial) throws InterruptedException {
    measure(Contender.GMP, trial);
  }

  public void virtualThreads(Trial trial) throws InterruptedException {
    measure(Contender.VIRTUAL_THREADS, trial);
  }

  public void go(Trial trial) throws IOException {
    report(inNewGoProcess(SMALL), inNewGoProcess(LARGE), trial);
  }

  private static void measure(Contender contender, Trial trial) throws InterruptedException {
    // Interpreted frames are larger, and would flatter the comparison with the small crowd.
    for (int i = 0; i < WARM_UPS; i++) {
      Crowd.measure(contender, SMALL);
    }
    report(Crowd.measure(contender, SMALL), Crowd.measure(contender, LARGE), trial);
  }

  /** Go never frees a goroutine's descriptor, so a second crowd would seem smaller than it is. */
  private static Crowd inNewGoProcess(int size) throws IOException {
    try (var go = new GoPeer()) {
      return Crowd.measure(go, size);
    }
  }

  private static void report(Crowd small, Crowd large, Trial trial) {
    trial.cost("memory", "B each", large.bytesEach());
    trial.cost("park and wake", "ms", large.millis());
    trial.note("memory", "times 100,000's", (double) large.bytes() / small.bytes());
    trial.note("time", "times 100,000's", large.millis() / small.millis());
  }
}
