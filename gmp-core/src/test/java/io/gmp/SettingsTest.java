package io.gmp;

import static io.gmp.testing.ChildProgram.Result.success;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gmp.internal.Settings;
import io.gmp.testing.ChildProgram;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.SplittableRandom;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.StreamHandler;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Where the number of Ps comes from. */
final class SettingsTest {
  @ParameterizedTest
  @ValueSource(strings = {"3", "+3", "03", "+0003", " 3 ", "\t3\r\n", "00000000000000000003"})
  void readsACountAsPeopleTypeIt(String typed) {
    assertEquals(OptionalInt.of(3), Settings.parseProcs(typed));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "0",
        "-1",
        "3.0",
        "0x3",
        "3 4",
        "+ 3",
        "1_0",
        "500m",
        "\"3\"",
        "٣",
        "1025",
        "4294967299"
      })
  void refusesWhatGoRefusesAndWhatIsPastTheLimit(String typed) {
    assertEquals(OptionalInt.empty(), Settings.parseProcs(typed));
  }

  @Test
  void theParserAgreesWithBigIntegerOnRandomText() {
    SplittableRandom random = new SplittableRandom(1);
    String alphabet = "000111223456789+-  \t\n.ex_٣\0";
    int accepted = 0;
    for (int i = 0; i < 30_000; i++) {
      StringBuilder text = new StringBuilder();
      for (int left = random.nextInt(i % 4 == 0 ? 24 : 6); left > 0; left--) {
        text.append(alphabet.charAt(random.nextInt(alphabet.length())));
      }
      OptionalInt parsed = Settings.parseProcs(text.toString());
      assertEquals(expected(text.toString().strip()), parsed, text::toString);
      accepted += parsed.isPresent() ? 1 : 0;
    }
    assertTrue(accepted > 1_000);
  }

  private static OptionalInt expected(String text) {
    try {
      int count = new BigInteger(text).intValueExact();
      boolean ascii = text.chars().allMatch(c -> c < 128);
      return ascii && count >= 1 && count <= 1024 ? OptionalInt.of(count) : OptionalInt.empty();
    } catch (NumberFormatException | ArithmeticException e) {
      return OptionalInt.empty();
    }
  }

  /** Each program sees 7 CPUs, which a scheduler that is not the default one always follows. */
  @ParameterizedTest
  @CsvSource({
    "'',     -Dgmp.maxProcs=,   7",
    "' +03', '-Dgmp.maxProcs= ', 3",
    "3,      -Dgmp.maxProcs=5,  5",
    "junk,   -Dbuilder=4,       4"
  })
  void theBuilderBeatsThePropertyWhichBeatsTheEnvironment(String variable, String flag, int procs)
      throws Exception {
    assertEquals(success("default=" + procs + " other=7 cpus=7 reset=7"), report(variable, flag));
  }

  @ParameterizedTest
  @CsvSource({
    "2.5, -Dgmp.maxProcs=,     7, GOMAXPROCS=\"2.5\"",
    "3,   -Dgmp.maxProcs=many, 3, gmp.maxProcs=\"many\""
  })
  void aBadValueIsIgnoredWithOneWarningThatNamesIt(
      String variable, String flag, int procs, String named) throws Exception {
    ChildProgram.Result result = report(variable, flag);
    assertEquals("default=" + procs + " other=7 cpus=7 reset=7", result.out());
    List<String> warnings = result.err().lines().filter(line -> line.contains("ignoring")).toList();
    assertEquals(1, warnings.size(), result.err());
    assertTrue(warnings.getFirst().contains(named), result.err());
  }

  private static ChildProgram.Result report(String variable, String flag) throws Exception {
    return ChildProgram.run(
        Report.class, Map.of("GOMAXPROCS", variable), flag, "-XX:ActiveProcessorCount=7");
  }

  static final class Report {
    private Report() {}

    public static void main(String[] args) {
      if (Integer.getInteger("builder") != null) {
        Scheduler.builder().maxProcs(Integer.getInteger("builder")).buildDefault();
      }
      System.out.println("default=" + Go.maxProcs());
      System.out.println("other=" + Scheduler.builder().build().maxProcs());
      System.out.println("cpus=" + Go.numCPU());
      Go.scheduler().resetMaxProcs();
      System.out.println("reset=" + Go.maxProcs());
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void theCountFollowsTheCpusUntilItIsSetByHandAndAgainAfterAReset() throws Exception {
    assumeTrue(Runtime.getRuntime().availableProcessors() > 1, "needs a CPU to take away");
    assumeTrue(Files.isExecutable(Path.of("/usr/bin/taskset")), "needs taskset");
    assertEquals(success("shrank grew"), ChildProgram.run(Follows.class));
  }

  static final class Follows {
    private Follows() {}

    public static void main(String[] args) throws Exception {
      String field = "Cpus_allowed_list:";
      String status = Files.readString(Path.of("/proc/self/status"));
      String all =
          status.substring(status.indexOf(field) + field.length()).strip().split("\\s", 2)[0];
      int cpus = Go.numCPU();
      Scheduler byHand = Scheduler.builder().build();
      byHand.maxProcs(cpus);
      Scheduler follower = Scheduler.builder().build();
      confineTo(all.split("\\D", 2)[0]);
      workUntilProcs(1, follower, byHand);
      assertEquals(cpus, byHand.maxProcs());
      assertEquals(cpus, Go.numCPU());
      byHand.resetMaxProcs();
      assertEquals(1, byHand.maxProcs());
      System.out.println("shrank");
      confineTo(all);
      workUntilProcs(cpus, byHand, follower);
      System.out.println("grew");
    }

    /** An idle scheduler's sysmon sleeps, and so does not look at the CPUs. */
    private static void workUntilProcs(int count, Scheduler watched, Scheduler other)
        throws InterruptedException {
      while (watched.maxProcs() != count) {
        other.run(() -> watched.run(() -> Go.sleep(Duration.ofMillis(5))));
      }
    }

    private static void confineTo(String cpus) throws Exception {
      String self = Long.toString(ProcessHandle.current().pid());
      // The status is ignored: it is non-zero if a thread ends during the call.
      new ProcessBuilder("/usr/bin/taskset", "--all-tasks", "--pid", "--cpu-list", cpus, self)
          .redirectOutput(ProcessBuilder.Redirect.DISCARD)
          .start()
          .waitFor();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"-Dgmp.maxProcs=0", "-Dgmp.debug=schedtrace=often"})
  void aBadSettingIsOneWarningThoughTheLogHandlerUsesTheScheduler(String flag) throws Exception {
    assertEquals(success("warned done"), ChildProgram.run(SpawningHandler.class, flag));
  }

  static final class SpawningHandler extends StreamHandler {
    @Override
    public void publish(LogRecord record) {
      Body print = () -> Go.scheduler().run(() -> System.out.println("warned"));
      print.run();
    }

    public static void main(String[] args) throws InterruptedException {
      LogManager.getLogManager().reset();
      Logger.getLogger("").addHandler(new SpawningHandler());
      Go.scheduler().run(() -> System.out.println("done"));
    }
  }
}
