package io.gmp.internal.inspect;

import java.util.List;
import java.util.stream.Stream;

/** Cuts from both ends of a stack trace the frames that only park, wake or start a goroutine. */
public final class UserFrames {
  private static final List<String> PLUMBING =
      List.of(
          "io.gmp.internal.",
          "java.lang.VirtualThread",
          "java.lang.System$",
          "java.util.concurrent.locks.LockSupport",
          "jdk.internal.vm.",
          "jdk.internal.misc.Unsafe");

  private static final List<String> RUNNERS =
      Stream.concat(
              PLUMBING.stream(),
              Stream.of(
                  "io.gmp.GoroutineHandle",
                  "io.gmp.TaskHandle",
                  "io.gmp.GoThreadFactory",
                  "io.gmp.context.InternalGoroutine"))
          .toList();

  /** Of these only the outermost frame, the call that the user made, is of interest. */
  private static final List<String> LOCKS = List.of("io.gmp.sync.");

  private UserFrames() {}

  /** Returns the frames between, innermost first as they came. */
  public static List<StackTraceElement> of(List<StackTraceElement> all) {
    int end = all.size();
    while (end > 0 && isIn(all.get(end - 1), RUNNERS)) {
      end--;
    }
    int start = 0;
    while (start < end && isIn(all.get(start), PLUMBING)) {
      start++;
    }
    while (start + 1 < end && isIn(all.get(start), LOCKS) && isIn(all.get(start + 1), LOCKS)) {
      start++;
    }
    return List.copyOf(all.subList(start, end));
  }

  private static boolean isIn(StackTraceElement frame, List<String> prefixes) {
    for (String prefix : prefixes) {
      if (frame.getClassName().startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }
}
