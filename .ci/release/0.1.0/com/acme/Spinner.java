package com.acme;

import com.acme.generated.Table;
import io.gmp.Goroutine;
import io.gmp.Scheduler;

/** Ends only if its loop is woven, since the goroutine that stops the loop needs the only P. */
public final class Spinner {
  private static volatile boolean stopped;

  public static void main(String[] args) throws InterruptedException {
    Table.sum(3);
    try (var scheduler = Scheduler.builder().maxProcs(1).maxOverrun(0).build()) {
      Goroutine hog =
          scheduler.spawn(
              () -> {
                scheduler.spawn(() -> stopped = true);
                while (!stopped) {}
              });
      hog.join();
    }
  }
}
