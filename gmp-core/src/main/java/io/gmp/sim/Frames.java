package io.gmp.sim;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tells the user's frames from those of the JDK and of gmp. */
final class Frames {
  private static final List<String> JDK = List.of("java.", "jdk.", "sun.");
  private static final String ROOT = "io.gmp.";

  private Frames() {}

  static boolean isJdk(StackTraceElement frame) {
    return JDK.stream().anyMatch(frame.getClassName()::startsWith);
  }

  private static boolean isGmp(StackTraceElement frame) {
    String type = frame.getClassName();
    return type.startsWith(ROOT + "net.") || (type.startsWith(ROOT) && isFromOurJar(type));
  }

  /** The name is not enough, since gmp's own tests and examples share its package names. */
  private static boolean isFromOurJar(String type) {
    try {
      return Class.forName(type, false, Frames.class.getClassLoader())
          .getProtectionDomain()
          .equals(Frames.class.getProtectionDomain());
    } catch (ClassNotFoundException e) {
      return false;
    }
  }

  /** Returns the user's innermost line and the call that it made, as {@code Chan.send at ...}. */
  static @Nullable String site(StackTraceElement[] frames) {
    for (int i = 0; i < frames.length; i++) {
      StackTraceElement frame = frames[i];
      if (!isJdk(frame) && !isGmp(frame)) {
        return (i == 0 ? "" : callee(frames[i - 1])) + "at " + frame;
      }
    }
    return null;
  }

  /** Leaves out a woven safe point, since that call is not in the user's source. */
  private static String callee(StackTraceElement frame) {
    String type = frame.getClassName();
    if (type.startsWith(ROOT + "internal.sched.SafePoint") || type.equals(ROOT + "SafePoints")) {
      return "";
    }
    return "in " + type.substring(type.lastIndexOf('.') + 1) + "." + frame.getMethodName() + " ";
  }
}
