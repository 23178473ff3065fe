package io.gmp.net.internal;

import static io.gmp.internal.timer.Timer.NEVER;

import io.gmp.internal.sched.Clock;
import io.gmp.internal.wait.WaitReason;
import io.gmp.testing.Starving;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class DirectionTest {
  @Test
  void aCallThatRunsOutOfMemoryAsItBeginsGivesUpItsTurn() throws Exception {
    var side = new Direction("read", WaitReason.IO_WAIT);
    Starving.waitingIn(
            () -> {
              LockSupport.park(side);
              side.begin(NEVER);
            })
        .starve();
    side.begin(Clock.after(Duration.ofSeconds(10)));
    side.end();
  }
}
