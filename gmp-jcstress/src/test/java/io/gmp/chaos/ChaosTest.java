package io.gmp.chaos;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gmp.testing.ChildProgram;
import io.gmp.testing.Watchdog;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Runs {@link Chaos} under each collector and compiler. Without delays, the classes are the real
 * ones, and the JIT may reorder what it can. docs/guarantees.md says how to run it for long.
 */
@EnabledOnOs(OS.LINUX)
@Tag(Watchdog.EXEMPT)
final class ChaosTest {
  @TempDir private static Path rewritten;

  @BeforeAll
  static void rewrite() throws Exception {
    Rewriter.copyTo(rewritten);
  }

  @ParameterizedTest
  @CsvSource({
    "1000000, true,  -XX:+UseG1GC -XX:TieredStopAtLevel=4 -Dchaos.adopt=true",
    "2000000, true,  -XX:+UseZGC -XX:TieredStopAtLevel=1 -Djdk.pollerMode=1",
    "3000000, true,  -XX:+UseSerialGC -Xint -Dchaos.adopt=true",
    "4000000, false, -XX:+UseParallelGC -XX:TieredStopAtLevel=4 -XX:-TieredCompilation"
  })
  void everythingAtOnce(long seed, boolean delays, String jvm) throws Exception {
    List<String> flags = new ArrayList<>(List.of(jvm.split(" ", -1)));
    flags.add("-Xmx256m");
    flags.add("--enable-native-access=ALL-UNNAMED");
    flags.add("-Dchaos.seconds=" + Long.getLong("chaos.seconds", 4));
    flags.add("-Dchaos.seed=" + Long.getLong("chaos.seed", seed));
    flags.add("-Dchaos.repeat=" + Boolean.getBoolean("chaos.repeat"));
    flags.add("-Dchaos.acts=" + System.getProperty("chaos.acts", ""));
    if (delays) {
      flags.add("-cp");
      flags.add(rewritten + File.pathSeparator + System.getProperty("java.class.path"));
    }
    try (var child = new ChildProgram(Chaos.class, Map.of(), flags.toArray(String[]::new))) {
      child.awaitOutput("started");
      for (int i = 0; i < 3; i++) {
        Thread.sleep(500);
        child.pause(100);
      }
      ChildProgram.Result result = child.finish();
      IO.println(jvm + ": " + result.out());
      assertEquals("", result.err());
      assertEquals(0, result.status());
      assertEquals(delays, !result.out().contains("/0 sites"), "whether delays were injected");
    }
  }
}
