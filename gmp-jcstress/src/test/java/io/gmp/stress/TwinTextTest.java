package io.gmp.stress;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Twins run only in the deep profile; this keeps them from going stale in between. */
class TwinTextTest {
  @TestFactory
  Stream<DynamicTest> everyTwinStillApplies() throws IOException {
    return Twin.matching("").stream()
        .map(
            twin ->
                dynamicTest(
                    twin.name(),
                    () -> {
                      twin.mutatedSource();
                      twin.checkTestExists();
                    }));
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
