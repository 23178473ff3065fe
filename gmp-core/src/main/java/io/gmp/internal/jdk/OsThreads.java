package io.gmp.internal.jdk;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Asks whether an M that Java calls runnable is in fact blocked. Using no CPU is no proof: the OS
 * may just have descheduled it, and replacing such threads would only add to the overload.
 */
public final class OsThreads {
  /** A slower answer suggests a pause of the JVM, during which every thread looks blocked. */
  private static final long TRUSTED_NANOS = 2_000_000;

  /** Enough of the stat line for the id, the name of at most 15 bytes and the state. */
  private static final int PREFIX_BYTES = 64;

  private OsThreads() {}

  /** Returns the calling thread's stat file, or null on a system that has none. */
  public static @Nullable String statPathOfCurrentThread() {
    try {
      return Path.of("/proc/thread-self/stat").toRealPath().toString();
    } catch (IOException e) {
      return null;
    }
  }

  /** Loads what a probe needs, so that sysmon need not, perhaps with the heap full. */
  public static void preload() {
    String statPath = statPathOfCurrentThread();
    if (statPath != null) {
      isAsleep(statPath);
    }
  }

  /** Returns whether {@code carrier} is blocked, by its stat file if it has one. */
  public static boolean isBlocked(Thread carrier, @Nullable String statPath) {
    long start = System.nanoTime();
    boolean blocked = statPath == null ? isInNative(carrier) : isAsleep(statPath);
    return blocked && System.nanoTime() - start < TRUSTED_NANOS;
  }

  private static boolean isAsleep(String statPath) {
    byte[] line = new byte[PREFIX_BYTES];
    try {
      for (int i = ProcFile.read(statPath, line) - 3; i >= 0; i--) {
        if (line[i] == ')') {
          return line[i + 2] == 'S' || line[i + 2] == 'D';
        }
      }
      return false;
    } catch (IOException e) {
      return false; // No evidence, so the stall counts as an overrun.
    }
  }

  /** Returns whether {@code carrier} is in a native call. */
  public static boolean isInNative(Thread carrier) {
    if (ModuleLayer.boot().findModule("java.management").isEmpty()) {
      return false; // No evidence, so the stall counts as an overrun.
    }
    ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(carrier.threadId());
    return info != null && info.isInNative();
  }
}
