package io.gmp.internal.monitor;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import io.gmp.internal.sched.Config;
import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.M;
import io.gmp.internal.sched.Ms;
import io.gmp.internal.sched.OsProbe;
import io.gmp.internal.sched.P;
import io.gmp.testing.Await;
import io.gmp.testing.Hogs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The test plays sysmon on an engine that has none, and decides what the OS says of the M. */
final class RetakerTest {
  private static final long PASS_NANOS = 20_000_000;

  private final Engine engine = new Engine(Config.DEFAULTS, this);
  private final Retaker retaker = new Retaker(engine);
  private long now;

  @Test
  void aComputationKeepsItsPThroughBriefSleepsAndLosesItToALastingOne(@TempDir Path directory)
      throws IOException, InterruptedException {
    Path running = Files.writeString(directory.resolve("running"), "1 (m) R 0");
    Path asleep = Files.writeString(directory.resolve("asleep"), "1 (m) S 0");
    P p = engine.idle().takeP(engine.procs().inUse()[0], false);
    M m = new M(engine, "m", p);
    try (Hogs hogs = new Hogs()) {
      Ms.queueLast(p, hogs::spin);
      m.start();
      hogs.awaitStarted(1);
      pass(m, running);
      for (int i = 0; i < 20; i++) {
        pass(m, running);
        pass(m, asleep);
      }
      assertNull(m.loss());
      Await.until(() -> pass(m, asleep) == Retaker.Finding.BLOCKED);
      assertEquals(M.Loss.BLOCKED, m.loss());
    }
    m.join();
  }

  private Retaker.Finding pass(M m, Path stat) {
    OsProbe.describe(m, stat);
    now += PASS_NANOS;
    return retaker.inspect(now, true);
  }
}
