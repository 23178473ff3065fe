package io.gmp.internal.jdk;

import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Turns {@link Throwable#addSuppressed} off for an exception that many callers receive. Otherwise
 * each caller's try-with-resources would add its own failures to it, for all the others to see. The
 * JDK offers this only through a constructor, which most exceptions do not expose.
 */
public final class Suppression {
  private static final VarHandle SUPPRESSED;

  static {
    try {
      SUPPRESSED = Lookups.in("java.lang.Throwable").field("suppressedExceptions", List.class);
    } catch (ReflectiveOperationException | RuntimeException e) {
      throw Lookups.unsupported(e);
    }
  }

  private Suppression() {}

  /** Makes {@code shared} keep the suppressed exceptions that it has, and ignore further ones. */
  public static void disable(Throwable shared) {
    synchronized (shared) { // Throwable's own lock for the list.
      if (list(shared) != null && !isDisabled(shared)) {
        SUPPRESSED.set(shared, (List<Throwable>) new Frozen(shared.getSuppressed()));
      }
    }
  }

  /** Undoes {@link #disable}. */
  public static void enable(Throwable thrown) {
    synchronized (thrown) {
      if (list(thrown) instanceof Frozen frozen) {
        SUPPRESSED.set(thrown, (List<Throwable>) new ArrayList<>(frozen));
      }
    }
  }

  /** Returns whether {@link #disable} is in force for {@code thrown}. */
  public static boolean isDisabled(Throwable thrown) {
    synchronized (thrown) {
      return list(thrown) instanceof Frozen;
    }
  }

  private static List<?> list(Throwable thrown) {
    return (List<?>) SUPPRESSED.get(thrown);
  }

  private static final class Frozen extends ArrayList<Throwable> {
    private static final long serialVersionUID = 1;

    Frozen(Throwable[] kept) {
      super(Arrays.asList(kept));
    }

    @Override
    public boolean add(Throwable ignored) {
      return false;
    }

    /** Whoever reads a serialized exception may not have gmp's classes. */
    private Object writeReplace() {
      return new ArrayList<>(this);
    }
  }
}
