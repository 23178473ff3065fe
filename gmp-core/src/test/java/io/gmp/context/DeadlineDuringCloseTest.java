package io.gmp.context;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gmp.Go;
import io.gmp.Scheduler;
import io.gmp.testing.ChildProgram;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class DeadlineDuringCloseTest {
  /** The deadline comes between two bodies on one stack, and there is no default scheduler yet. */
  static final class Relay {
    public static void main(String[] args) throws InterruptedException {
      Scheduler scheduler = Scheduler.builder().maxProcs(1).timeSlice(Duration.ZERO).build();
      scheduler.spawn(
          () -> {
            Context context = Context.background().withTimeout(Duration.ofMillis(200));
            for (int i = 0; i < 10; i++) {
              Go.spawn(() -> relay(context));
            }
          });
      System.out.println(scheduler.close(Duration.ofDays(1)));
    }

    private static void relay(Context context) {
      if (!context.isDone()) {
        Go.spawn(() -> relay(context));
      }
    }
  }

  @Test
  void aDeadlineEndsTheGoroutinesThatACloseWaitsFor() throws Exception {
    assertEquals(ChildProgram.Result.success("true"), ChildProgram.run(Relay.class));
  }
}
