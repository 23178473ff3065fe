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
          "jdk.internal.misc.Unsafe",
          "jdk.internal.misc.VirtualThreads");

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

  /** Where the bodies are written that only wrap a user's task, as an executor's do. */
  private static final List<String> WRAPPERS =
      Stream.concat(
              RUNNERS.stream(),
              Stream.of("java.", "jdk.", "sun.", "io.gmp.Adoption", "io.gmp.Body", "io.gmp.sync."))
          .toList();

  private UserFrames() {}

  /**
   * Returns {@code bodyClass} or, if that is a wrapper, the class of the outermost user's frame.
   */
  static String creator(String bodyClass, List<StackTraceElement> frames) {
    if (isIn(bodyClass, WRAPPERS)) {
      for (StackTraceElement frame : frames.reversed()) {
        if (!isIn(frame, WRAPPERS)) {
          return frame.getClassName();
        }
      }
    }
    return bodyClass;
  }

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
    return isIn(frame.getClassName(), prefixes);
  }

  private static boolean isIn(String className, List<String> prefixes) {
    for (String prefix : prefixes) {
      if (className.startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }
}
