package io.gmp.sim;

import static io.gmp.sim.Failing.report;
import static java.time.Duration.ofHours;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.time.Time;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnJre;
import org.junit.jupiter.api.condition.JRE;

/** On JDK 21 a wait inside {@code synchronized} keeps the simulation's only thread. */
@EnabledOnJre(JRE.JAVA_21)
final class PinnedWaitTest {
  private static final String REPORT = "waits inside synchronized";

  private final Object monitor = new Object();

  private void inside(Body body) throws Exception {
    synchronized (monitor) {
      body.execute();
    }
  }

  @Test
  void aSleepWithNothingElseToRunTakesVirtualTime() throws Exception {
    Simulation.explore(
        5,
        () -> {
          long start = Time.nanoTime();
          inside(() -> Go.sleep(ofHours(1)));
          assertEquals(ofHours(1).toNanos(), Time.nanoTime() - start);
        });
  }

  @Test
  void aContendedMonitorWhoseHolderWaitsIsReportedAndLeftFree() throws Exception {
    Body sleepInside = () -> inside(() -> Go.sleep(ofHours(1)));
    report(
        () -> {
          Go.spawn(sleepInside);
          Go.spawn(sleepInside);
          sleepInside.execute();
        },
        REPORT,
        "Replay");
    Simulation.run(sleepInside);
  }

  @Test
  void soIsAWaitOfTheJdks() {
    report(() -> inside(monitor::wait), REPORT, "[Object.wait");
  }
}
