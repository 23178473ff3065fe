package io.gmp.time;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gmp.testing.ChildProgram;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class FirstUseTest {
  /** The default scheduler starts while the receiver is already in the channel's queue. */
  static final class TimerFirst {
    public static void main(String[] args) throws InterruptedException {
      System.out.println(Time.after(Duration.ofMillis(500)).receive() != null);
    }
  }

  @Test
  void aTimerCanBeTheFirstThingThatAProgramWaitsFor() throws Exception {
    assertEquals(ChildProgram.Result.success("true"), ChildProgram.run(TimerFirst.class));
  }
}
