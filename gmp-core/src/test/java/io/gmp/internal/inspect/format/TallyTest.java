package io.gmp.internal.inspect.format;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class TallyTest {
  @Test
  void memoryIsBoundedAndNoSampleIsLost() {
    Tally tally = new Tally();
    for (int line = 0; line < Tally.MAX_STACKS + 50; line++) {
      var frame = new StackTraceElement("Deep", "run", null, line);
      tally.add(Collections.nCopies(line == 0 ? 1000 : 1, frame), "select", 1, 3);
    }
    List<Samples.Stack> stacks = tally.stacks();
    assertEquals(Tally.MAX_STACKS + 1, stacks.size());
    assertEquals(
        3 * (Tally.MAX_STACKS + 50), stacks.stream().mapToLong(Samples.Stack::nanos).sum());
    assertEquals(
        Tally.MAX_FRAMES,
        stacks.stream().mapToInt(stack -> stack.frames().size()).max().orElseThrow());
  }
}
