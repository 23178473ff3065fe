package io.gmp.demo;

import static org.junit.jupiter.api.Assertions.assertLinesMatch;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BeforeAndAfterTest {
  @Test
  void theSameProgramRunsOnTheJdksSchedulerAndThenOnGmp() throws Exception {
    assertLinesMatch(
        Stream.of(
            ".*[1-9][\\d,]* requests a second on ForkJoinPool;.*",
            ".*[1-9][\\d,]* requests a second on gmp;.*"),
        new BeforeAndAfter().perform().stream().map(Object::toString));
  }
}
