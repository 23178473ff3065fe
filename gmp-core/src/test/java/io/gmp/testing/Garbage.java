package io.gmp.testing;

import java.lang.ref.WeakReference;

/** Asks the collector what is still reachable. */
public final class Garbage {
  private Garbage() {}

  /** Collects until the referent has gone. {@link Watchdog} ends the wait if something keeps it. */
  public static void awaitCollected(WeakReference<?> reference) {
    Await.until(
        () -> {
          System.gc();
          return reference.refersTo(null);
        });
  }

  /** Returns the size of the heap after a collection. */
  public static long liveBytes() {
    System.gc();
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }
}
