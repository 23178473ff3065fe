package io.gmp.internal.inspect;

import static io.gmp.internal.inspect.LeakRecord.MAX_GROUPS;
import static io.gmp.internal.inspect.LeakRecord.MAX_LISTED;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gmp.internal.inspect.GoroutineSnapshot.GroupKey;
import io.gmp.internal.inspect.format.Group;
import io.gmp.internal.sched.G;
import io.gmp.internal.sched.Labels;
import java.util.List;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LeakRecordTest {
  private static List<GoroutineSnapshot> leaks(int count, IntUnaryOperator line) {
    return IntStream.range(0, count)
        .mapToObj(
            i ->
                new GoroutineSnapshot(i, 0, "", 0, Labels.NONE, "", 0, stackAt(line.applyAsInt(i))))
        .toList();
  }

  private static GroupKey stackAt(int line) {
    var frames = List.of(new StackTraceElement("Leaky", "run", "Leaky.java", line));
    return new GroupKey(
        G.Phase.WAITING, "select", null, Set.of(GoroutineSnapshot.Mark.LEAKED), "", frames);
  }

  private static List<Long> counts(LeakRecord record) {
    return Group.of(List.of(), record).stream().map(Group::count).toList();
  }

  @Test
  void pastTheLimitGoroutinesAreCountedAndOnlyANewStackIsListed() {
    LeakRecord record =
        LeakRecord.EMPTY
            .plus(leaks(MAX_LISTED + 7, unused -> 1))
            .plus(leaks(3, unused -> 1))
            .plus(leaks(5, unused -> 2));
    assertEquals(MAX_LISTED + 1, record.listed().size());
    assertEquals(MAX_LISTED + 15, record.total());
    assertEquals(List.of(MAX_LISTED + 10L, 5L), counts(record));
  }

  @Test
  void pastTheLimitStacksAreCountedAsOne() {
    LeakRecord record =
        LeakRecord.EMPTY.plus(leaks(MAX_GROUPS + 9, i -> i)).plus(leaks(1, unused -> 0));
    List<Long> counts = counts(record);
    assertEquals(MAX_GROUPS + 1, counts.size());
    assertEquals(List.of(9L, 2L, 1L), counts.subList(0, 3));
  }
}
