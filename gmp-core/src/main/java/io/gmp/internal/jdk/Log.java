package io.gmp.internal.jdk;

import org.jspecify.annotations.Nullable;

/** Warnings, through {@link System.Logger}. */
public final class Log {
  private Log() {}

  /** Returns gmp's logger. Logging is user code, so runtime code uses {@link #warn} instead. */
  public static System.Logger logger() {
    return System.getLogger("io.gmp");
  }

  /** Logs from a thread of the JDK's scheduler, since a logger may wait for a parked goroutine. */
  public static void warn(String message, @Nullable Throwable cause) {
    Runnable log = () -> logger().log(System.Logger.Level.WARNING, message, cause);
    VirtualThreads.pin(); // Starting a thread takes a monitor, and the caller may hold the guard.
    try {
      VirtualThreads.create(VirtualThreads.jdkScheduler(), log, false).start();
    } catch (OutOfMemoryError noThread) {
      System.err.println("gmp: " + message);
    } finally {
      VirtualThreads.unpin();
    }
  }

  /** Returns users' text in quotes, on one line, with nothing that a terminal would act on. */
  public static String quote(String text) {
    StringBuilder quoted = new StringBuilder("\"");
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      switch (c) {
        case '"', '\\' -> quoted.append('\\').append(c);
        case '\n' -> quoted.append("\\n");
        default -> {
          if (Character.isISOControl(c) || c == '\u2028' || c == '\u2029') {
            quoted.append(String.format("\\u%04x", (int) c));
          } else {
            quoted.append(c);
          }
        }
      }
    }
    return quoted.append('"').toString();
  }
}
