package io.gmp.internal;

import io.gmp.internal.jdk.Log;
import io.gmp.internal.jdk.Suppression;
import java.io.InterruptedIOException;
import java.lang.System.Logger.Level;
import java.lang.ref.WeakReference;
import java.net.SocketException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileLockInterruptionException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** The rules for passing on the failure of awaited or cancelled work. */
public final class Failures {
  private static final ThreadLocal<@Nullable WeakReference<Throwable>> LAST_HANDED =
      new ThreadLocal<>();

  private Failures() {}

  /** Throws an error; returns an unchecked exception as it is, and a checked one wrapped. */
  public static RuntimeException unchecked(Throwable failure) {
    if (handToCaller(failure) instanceof Error error) {
      throw error;
    }
    return failure instanceof RuntimeException e ? e : new CompletionException(failure);
  }

  /** Returns {@code failure}, and notes that the calling thread may now be throwing it. */
  public static <T extends Throwable> T handToCaller(T failure) {
    try {
      if (!callerMayBeThrowing(failure)) {
        LAST_HANDED.set(new WeakReference<>(failure));
      }
    } catch (OutOfMemoryError noRoomForNote) {
      // The failure itself matters more.
    }
    return failure;
  }

  /** Makes {@link #callerMayBeThrowing} false for all that the caller has been given so far. */
  public static void forgetHanded() {
    LAST_HANDED.remove();
  }

  /**
   * Returns whether {@code failure} is the last one that gmp gave the calling thread. A {@code
   * close} method must not throw that object again: try-with-resources would try to add it to
   * itself, and throw "Self-suppression not permitted" in its place.
   */
  public static boolean callerMayBeThrowing(Throwable failure) {
    WeakReference<Throwable> last = LAST_HANDED.get();
    return last != null && last.refersTo(failure);
  }

  /**
   * Adds {@code later} to {@code first} as a suppressed exception, and returns what to throw. That
   * is a copy if {@code first} is a context's error, which many callers share. If {@code first} is
   * any other shared failure, {@code later} is logged.
   */
  @SuppressWarnings("ReferenceEquality")
  public static Throwable suppress(Throwable first, Throwable later) {
    if (later == first || later == first.getCause()) {
      return first;
    }
    Throwable carrier = Suppression.isDisabled(first) ? copyOfCancellation(first) : first;
    if (carrier == null) {
      Log.logger()
          .log(Level.WARNING, "a second failure followed " + Log.quote(first.toString()), later);
      return first;
    }
    carrier.addSuppressed(later);
    return carrier;
  }

  private static @Nullable Throwable copyOfCancellation(Throwable shared) {
    Class<?> type = shared.getClass();
    try {
      Throwable copy;
      if (type == CancellationException.class) {
        copy = new CancellationException(shared.getMessage());
      } else if (type.getName().equals("io.gmp.context.DeadlineExceededException")) {
        copy = (Throwable) type.getConstructor().newInstance(); // Its package is above this one.
      } else {
        return null;
      }
      for (Throwable suppressed : shared.getSuppressed()) {
        copy.addSuppressed(suppressed);
      }
      return copy.initCause(shared.getCause());
    } catch (ReflectiveOperationException e) {
      return null;
    }
  }

  /** Returns whether {@code thrown} says only that the thread was interrupted or cancelled. */
  public static boolean isOnlyInterruption(Throwable thrown) {
    return thrown.getSuppressed().length == 0
        && (thrown instanceof InterruptedException
            || thrown instanceof CancellationException
            || thrown instanceof InterruptedIOException
            || thrown instanceof ClosedByInterruptException
            || thrown instanceof FileLockInterruptionException
            || (thrown instanceof SocketException
                && "Closed by interrupt".equals(thrown.getMessage())));
  }

  /** Logs what cancelled work threw, when that is not a panic and nobody waits to catch it. */
  public static void logUnlessInterruption(Object work, Throwable thrown) {
    if (!isOnlyInterruption(thrown)) {
      Log.logger().log(Level.DEBUG, work + " threw after it was cancelled", thrown);
    }
  }
}
