package io.gmp.stress;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Twins run only in the deep profile; this keeps them from going stale in between. */
class TwinTextTest {
  @TestFactory
  Stream<DynamicTest> everyTwinStillApplies(@TempDir Path work) throws IOException {
    return Twin.matching("").stream()
        .map(
            twin ->
                dynamicTest(
                    twin.name(),
                    () -> {
                      twin.compileTo(Files.createTempDirectory(work, ""));
                      twin.checkTestExists();
                    }));
  }

  @Test
  void aTwinThatDoesNotCompileIsRefused(@TempDir Path classes) {
    var twin =
        new Twin(
            "stale",
            """
            source: gmp-core/src/main/java/io/gmp/Body.java
            --- replace
            extends Runnable
            --- with
            extends Renamed
            """);
    String message = assertThrows(AssertionError.class, () -> twin.compileTo(classes)).getMessage();
    assertTrue(
        message.startsWith("stale does not compile") && message.contains("Renamed"), message);
  }

  @ParameterizedTest
  @CsvSource({"no such text, 0", "Version 2.0, 2"})
  void textThatIsAbsentOrAmbiguousIsRefused(String old, int occurrences) {
    var twin = new Twin("stale", "source: LICENSE\n--- replace\n" + old + "\n--- with\n");
    assertEquals(
        "stale: occurrences of `" + old + "` ==> expected: <1> but was: <" + occurrences + ">",
        assertThrows(AssertionError.class, twin::mutatedSource).getMessage());
  }
}
