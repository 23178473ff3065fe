package io.gmp.internal.monitor;

import static org.junit.jupiter.api.Assertions.assertFalse;

import io.gmp.Scheduler;
import io.gmp.internal.sched.M;
import io.gmp.testing.Await;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
final class BlockProbeTest {
  /** One that is slow to wake from a pause of the JVM would lose its P, and escape a lane's cap. */
  @Test
  void oneLookAtASleepingThreadIsNoEvidenceThatItIsBlocked() throws Exception {
    try (Scheduler scheduler = Scheduler.builder().maxProcs(1).build()) {
      M m = scheduler.call(M::current);
      BlockProbe probe = new BlockProbe();
      Await.until(() -> probe.look(m));
      probe.reset();
      assertFalse(probe.look(m));
      Await.until(() -> probe.look(m));
    }
  }
}
