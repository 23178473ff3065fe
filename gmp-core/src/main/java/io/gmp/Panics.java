package io.gmp;

import io.gmp.internal.FatalExit;
import io.gmp.internal.jdk.Log;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.Thread.UncaughtExceptionHandler;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** What happens to a failure that escapes a goroutine. */
final class Panics {
  /** How many calls of {@link Go#main} are in progress. While any is, a panic is fatal. */
  static final AtomicInteger PROGRAMS = new AtomicInteger();

  private Panics() {}

  /** Runs in the goroutine that failed. */
  static void report(Goroutine goroutine, Throwable failure) {
    Scheduler scheduler = Go.scheduler();
    PanicHandler handler = scheduler.panicHandler();
    if (handler == null) {
      handler = uncaughtExceptionHandler();
    }
    boolean fatal = PROGRAMS.get() != 0 && !scheduler.engine.isSimulated();
    try {
      if (handler != null) {
        handle(handler, goroutine, failure);
      } else if (!fatal) {
        log("panic in " + goroutine + " of " + scheduler, failure);
      }
    } finally {
      if (fatal) {
        die(goroutine, failure);
      }
    }
  }

  /** Returns the handler that the JDK would call for this thread, if the program has set one. */
  private static @Nullable PanicHandler uncaughtExceptionHandler() {
    Thread thread = Thread.currentThread();
    UncaughtExceptionHandler own = thread.getUncaughtExceptionHandler();
    // A thread that has no handler of its own returns its group.
    UncaughtExceptionHandler chosen =
        own.equals(thread.getThreadGroup()) ? Thread.getDefaultUncaughtExceptionHandler() : own;
    return chosen == null
        ? null
        : (goroutine, failure) -> chosen.uncaughtException(thread, failure);
  }

  private static void handle(PanicHandler handler, Goroutine goroutine, Throwable failure) {
    try {
      handler.panicked(goroutine, failure);
    } catch (Throwable second) {
      log("panic in " + goroutine, failure);
      log("the panic handler failed for " + goroutine, second);
    }
  }

  private static void log(String message, Throwable failure) {
    Log.logger().log(System.Logger.Level.ERROR, message, failure);
  }

  private static void die(Goroutine goroutine, Throwable failure) {
    try {
      StringWriter trace = new StringWriter();
      failure.printStackTrace(new PrintWriter(trace));
      System.err.printf("panic: %s%n%n%s [running]:%n%s", failure, goroutine, trace);
      System.err.flush();
    } finally {
      FatalExit.begin();
    }
  }
}
