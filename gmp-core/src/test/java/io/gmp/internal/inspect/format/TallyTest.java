package io.gmp.internal.inspect.format;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.internal.sched.Labels;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class TallyTest {
  @Test
  void tooManyLabelsCostNoStackAndNoSample() {
    Tally tally = new Tally();
    var frames = List.of(new StackTraceElement("Shop", "run", null, 1));
    for (int i = 0; i < Tally.MAX_LABELLED + 50; i++) {
      tally.add(frames, "", Labels.NONE.with("request", "r" + i), 1, 1);
    }
    List<Samples.Stack> stacks = tally.stacks();
    assertEquals(Tally.MAX_LABELLED + 1, stacks.size());
    assertTrue(stacks.contains(new Samples.Stack(frames, "", Labels.NONE, 50, 50)));
  }

  @Test
  void memoryIsBoundedAndNoSampleIsLost() {
    Tally tally = new Tally();
    for (int line = 0; line < Tally.MAX_STACKS + 50; line++) {
      var frame = new StackTraceElement("Deep", "run", null, line);
      tally.add(Collections.nCopies(line == 0 ? 1000 : 1, frame), "select", Labels.NONE, 1, 3);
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
