package io.gmp.internal.inspect.web;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/**
 * Waits out a recording, unless its client goes away. The JDK's server tells of that only by a
 * failed write, so the reply begins at once, with filler that its format ignores.
 */
final class Heartbeat {
  private static final long PERIOD_NANOS = 100_000_000;

  /** Waits for at most a time, and returns whether the recording has ended by itself. */
  interface Pause {
    boolean await(Duration limit) throws InterruptedException;
  }

  private final byte[] filler;
  private final BooleanSupplier allowed;

  /** Creates one that writes {@code filler} only while that is {@code allowed}. */
  Heartbeat(byte[] filler, BooleanSupplier allowed) {
    this.filler = filler.clone();
    this.allowed = allowed;
  }

  /** The pause of a recording that never ends by itself. */
  static boolean sleep(Duration length) throws InterruptedException {
    Thread.sleep(length);
    return false;
  }

  /** Returns after {@code length}, or throws soon after the client has gone. */
  void await(Duration length, Pause pause, OutputStream out) throws IOException {
    long end = System.nanoTime() + length.toNanos();
    try {
      for (long left = length.toNanos(); left > 0; left = end - System.nanoTime()) {
        if (allowed.getAsBoolean()) {
          out.write(filler);
        }
        out.flush();
        if (pause.await(Duration.ofNanos(Math.min(left, PERIOD_NANOS)))) {
          return;
        }
      }
    } catch (InterruptedException e) {
      throw new InterruptedIOException("the server is closing");
    }
  }
}
