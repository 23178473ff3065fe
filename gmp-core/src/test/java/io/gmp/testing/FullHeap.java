package io.gmp.testing;

import java.util.concurrent.locks.LockSupport;

/** Runs a program in a tiny heap, which it can fill to the last byte. */
public final class FullHeap {
  /** A list, linked through the first element of each array. */
  private volatile Object[] ballast;

  /** Without TLABs, no thread keeps room of its own. */
  public static ChildProgram.Result run(Class<?> main) throws Exception {
    return ChildProgram.run(main, "-XX:+UseSerialGC", "-Xmx8m", "-XX:-UseTLAB");
  }

  /** Fills the heap, or tops it up. */
  public void fill() {
    for (int length = ballast == null ? 1 << 15 : 1; length > 0; length /= 32) {
      try {
        while (true) {
          Object[] more = new Object[length];
          more[0] = ballast;
          ballast = more;
        }
      } catch (OutOfMemoryError e) {
        // Smaller arrays may still fit.
      }
    }
  }

  /** Also takes the room that comes free as the JVM clears references and their cleaners run. */
  public void keepFull(long nanos) {
    long end = System.nanoTime() + nanos;
    do {
      fill();
      LockSupport.parkNanos(10_000_000);
    } while (System.nanoTime() < end);
  }

  /** Frees the array that was added last. */
  public void releaseALittle() {
    Object[] last = ballast;
    ballast = last == null ? null : (Object[]) last[0];
  }

  public void release() {
    ballast = null;
  }
}
