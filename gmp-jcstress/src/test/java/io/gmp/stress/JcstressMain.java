package io.gmp.stress;

import io.gmp.stress.Fork.Verdict;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.List;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.infra.StateCase;
import org.openjdk.jcstress.infra.Status;
import org.openjdk.jcstress.infra.TestInfo;
import org.openjdk.jcstress.infra.collectors.TestResult;
import org.openjdk.jcstress.infra.runners.ForkedTestConfig;
import org.openjdk.jcstress.infra.runners.Runner;
import org.openjdk.jcstress.infra.runners.SpinLoopStyle;
import org.openjdk.jcstress.infra.runners.TestList;

/**
 * Runs jcstress tests in this JVM: {@code MILLIS ROUNDS TEST...}. Each round is twice as long as
 * the last, and the first forbidden outcome ends the run.
 *
 * <p>It drives jcstress's generated runners directly, because jcstress's own launcher starts some
 * thirty JVMs to probe flags before it runs anything.
 */
final class JcstressMain {
  private static final int ITERATION_MILLIS = 200;
  private static final int MAX_FOOTPRINT_MB = 64;
  private static final int STRIDE_SIZE = 64;
  private static final int STRIDE_COUNT = 16;

  private JcstressMain() {}

  public static void main(String[] args) throws Exception {
    int millis = Integer.parseInt(args[0]);
    int rounds = Integer.parseInt(args[1]);
    for (int round = 0; round < rounds; round++) {
      for (String name : List.of(args).subList(2, args.length)) {
        Verdict verdict = run(TestList.getInfo(name), millis << round);
        if (verdict != Verdict.PASSED) {
          verdict.exit();
        }
      }
    }
    Verdict.PASSED.exit();
  }

  private static Verdict run(TestInfo test, int millis) throws Exception {
    Runner<?> runner =
        Class.forName(test.generatedRunner())
            .asSubclass(Runner.class)
            .getConstructor(ForkedTestConfig.class)
            .newInstance(config(test, millis));
    TestResult result = runner.run();

    System.out.println(test.name());
    result.getMessages().forEach(System.out::println);
    boolean forbidden = false;
    for (String outcome : result.getStateKeys().stream().sorted().toList()) {
      StateCase match = match(test, outcome);
      System.out.printf(
          "  %,13d x [%s] %s %s%n",
          result.getCount(outcome), outcome, match.expect(), match.description());
      forbidden |= match.expect() == Expect.FORBIDDEN || match.expect() == Expect.UNKNOWN;
    }
    if (forbidden) {
      return Verdict.VIOLATION;
    }
    boolean sampled = result.status() == Status.NORMAL && result.getTotalCount() > 0;
    return sampled ? Verdict.PASSED : Verdict.ERROR;
  }

  private static StateCase match(TestInfo test, String outcome) {
    return test.cases().stream()
        .filter(c -> c.matchesExactly(outcome))
        .findFirst()
        .or(() -> test.cases().stream().filter(c -> c.matches(outcome)).findFirst())
        .orElse(test.unmatched());
  }

  /** Speaks the format in which jcstress's launcher configures a fork. */
  @SuppressWarnings("EnumOrdinal")
  private static ForkedTestConfig config(TestInfo test, int millis) throws IOException {
    int iterations = Math.ceilDiv(millis, ITERATION_MILLIS);
    var bytes = new ByteArrayOutputStream();
    var out = new DataOutputStream(bytes);
    out.writeInt(SpinLoopStyle.THREAD_SPIN_WAIT.ordinal());
    out.writeInt(millis / iterations);
    out.writeInt(iterations);
    out.writeUTF(test.generatedRunner());
    out.writeInt(MAX_FOOTPRINT_MB);
    out.writeInt(STRIDE_SIZE);
    out.writeInt(STRIDE_COUNT);
    out.writeBoolean(false); // No CPU affinity.
    return new ForkedTestConfig(new DataInputStream(new ByteArrayInputStream(bytes.toByteArray())));
  }
}
