package io.gmp.internal.jdk;

import java.lang.invoke.VarHandle;
import java.util.concurrent.Delayed;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds the timer of {@code orTimeout} or {@code completeOnTimeout} from a thread that waits for
 * that {@code CompletableFuture}. The thread's park blocker is an entry in the future's stack of
 * dependents, and an older entry in the same stack cancels the timer.
 */
public final class FutureTimeout {
  private static final String NESTED = "java.util.concurrent.CompletableFuture$";

  /** Null where the documented {@code --add-opens} flags are gmp's only way into the JDK. */
  private static final @Nullable FutureTimeout READER = tryCreate();

  private final Class<?> completion = Lookups.type(NESTED + "Completion");
  private final Class<?> whenComplete = Lookups.type(NESTED + "UniWhenComplete");
  private final Class<?> canceller = Lookups.type(NESTED + "Canceller");
  private final VarHandle next = Lookups.in(completion.getName()).field("next", completion);
  private final VarHandle action = Lookups.in(whenComplete.getName()).field("fn", BiConsumer.class);
  private final VarHandle timer = Lookups.in(canceller.getName()).field("f", Future.class);

  private FutureTimeout() throws ReflectiveOperationException {}

  private static @Nullable FutureTimeout tryCreate() {
    try {
      return new FutureTimeout();
    } catch (ReflectiveOperationException e) {
      return null;
    }
  }

  /** Returns the real time until the timeout, or {@link Long#MAX_VALUE} if none can be seen. */
  public static long nanosLeft(@Nullable Object blocker) {
    return READER == null ? Long.MAX_VALUE : READER.read(blocker);
  }

  private long read(@Nullable Object blocker) {
    long left = Long.MAX_VALUE;
    for (Object entry = blocker; completion.isInstance(entry); entry = next.getVolatile(entry)) {
      Object function = whenComplete.isInstance(entry) ? action.get(entry) : null;
      if (canceller.isInstance(function) && timer.get(function) instanceof Delayed pending) {
        left = Math.min(left, Math.max(pending.getDelay(TimeUnit.NANOSECONDS), 0));
      }
    }
    return left;
  }
}
