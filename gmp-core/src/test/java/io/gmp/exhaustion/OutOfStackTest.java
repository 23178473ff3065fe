package io.gmp.exhaustion;

import static io.gmp.testing.ChildProgram.Result.success;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gmp.Body;
import io.gmp.SafePoints;
import io.gmp.testing.ChildProgram;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls into gmp from every depth at which the stack can run out inside the call. */
final class OutOfStackTest {
  @ParameterizedTest
  @ValueSource(strings = {"-Xint", "-XX:TieredStopAtLevel=4"})
  void aCallThatOverflowsChangesNothing(String compiler) throws Exception {
    assertEquals(success("unharmed"), ChildProgram.run(Climb.class, compiler));
  }

  @Test
  void anOverflowWhileTheFirstSafePointLinksDoesNotBreakTheOthers() throws Exception {
    assertEquals(success("linked"), ChildProgram.run(FirstLink.class));
  }

  static final class FirstLink {
    private FirstLink() {}

    public static void main(String[] args) throws Exception {
      MethodHandles.Lookup caller = MethodHandles.lookup();
      MethodType type = MethodType.methodType(void.class);
      new Climb(() -> SafePoints.bootstrap(caller, "poll", type)).descend();
      System.out.println("linked");
    }
  }

  /** Goes to the very end of the stack, and makes an attempt in each frame on the way back. */
  static final class Climb {
    private final Body attempt;
    private int successes;

    private Climb(Body attempt) {
      this.attempt = attempt;
    }

    public static void main(String[] args) throws Exception {
      Trials.run(
          trial -> {
            Climb climb = new Climb(trial.attempt());
            climb.descend();
            assertEquals(Operation.SUCCESSES, climb.successes);
            return climb.successes;
          },
          Operation.values());
    }

    @SuppressWarnings("InfiniteRecursion")
    private void descend() throws Exception {
      try {
        descend();
      } catch (StackOverflowError end) {
        // The climb starts here.
      }
      try {
        if (successes < Operation.SUCCESSES) {
          attempt.execute();
          successes++;
        }
      } catch (StackOverflowError tooDeep) {
        // The next frame has a little more room.
      }
    }
  }
}
