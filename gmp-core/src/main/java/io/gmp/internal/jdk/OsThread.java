package io.gmp.internal.jdk;

import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import org.jspecify.annotations.Nullable;

/**
 * Asks the OS whether one M that Java calls runnable is in fact blocked. Using no CPU is no proof:
 * the OS may just have descheduled it, and replacing such threads would only add to the overload.
 */
public final class OsThread {
  /** In place of a CPU time. */
  public static final long UNKNOWN = -1;

  /** A slower answer suggests a pause of the JVM, during which every thread looks blocked. */
  private static final long TRUSTED_NANOS = 2_000_000;

  /** Enough of the stat line to reach the CPU times. */
  private static final int PREFIX_BYTES = 256;

  // The positions of fields in the stat line, counted from the one after the thread's name.
  private static final int STATE = 0;
  private static final int USER_TICKS = 11;
  private static final int SYSTEM_TICKS = 12;

  private static final long NANOS_A_TICK = 10_000_000;

  private long cpuNanos = UNKNOWN;

  /** Creates a view that has not looked yet. */
  public OsThread() {}

  /**
   * Returns the calling thread's stat file, or null on a system that has none. It uses no Path: see
   * {@link ProcFile} for the monitor that a new M must not wait for.
   */
  public static @Nullable String statPathOfCurrentThread() {
    File stat = new File("/proc/thread-self/stat");
    try {
      return stat.exists() ? stat.getCanonicalPath() : null;
    } catch (IOException e) {
      return null;
    }
  }

  /** Called by the thread that will look, before any goroutine can depend on it. */
  public static void prepareCaller() {
    ProcFile.prepareCaller();
  }

  /** Loads what a look needs, so that sysmon need not, perhaps with the heap full. */
  public static void preload() {
    String statPath = statPathOfCurrentThread();
    if (statPath != null) {
      new OsThread().isAsleep(statPath);
    }
  }

  /** Returns the thread's CPU time as the latest look found it, or {@link #UNKNOWN}. */
  public long cpuNanos() {
    return cpuNanos;
  }

  /** Returns whether {@code carrier} is blocked, by its stat file if it has one. */
  public boolean looksBlocked(Thread carrier, @Nullable String statPath) {
    long start = System.nanoTime();
    boolean blocked = statPath == null ? isIdleInNative(carrier) : isAsleep(statPath);
    return blocked && System.nanoTime() - start < TRUSTED_NANOS;
  }

  private boolean isAsleep(String statPath) {
    byte[] line = new byte[PREFIX_BYTES];
    int length;
    try {
      length = ProcFile.read(statPath, line);
    } catch (IOException e) {
      return false; // No evidence, so the stall counts as an overrun.
    }
    int nameEnd = length - 1;
    while (nameEnd >= 0 && line[nameEnd] != ')') {
      nameEnd--;
    }
    boolean asleep = false;
    long ticks = 0;
    long number = 0;
    for (int i = nameEnd + 2, field = STATE; i < length && field <= SYSTEM_TICKS; i++) {
      if (line[i] == ' ') {
        ticks += field++ >= USER_TICKS ? number : 0;
        number = 0;
      } else if (field == STATE) {
        asleep = line[i] == 'S' || line[i] == 'D';
      } else {
        number = 10 * number + line[i] - '0';
      }
    }
    cpuNanos = ticks * NANOS_A_TICK;
    return asleep;
  }

  /**
   * Native code may compute too, so its CPU time must also have stood still since the last look.
   */
  private boolean isIdleInNative(Thread carrier) {
    if (ModuleLayer.boot().findModule("java.management").isEmpty()) {
      return false; // No evidence, so the stall counts as an overrun.
    }
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    long before = cpuNanos;
    cpuNanos =
        threads.isThreadCpuTimeSupported() ? threads.getThreadCpuTime(carrier.threadId()) : UNKNOWN;
    ThreadInfo info = cpuNanos == before ? threads.getThreadInfo(carrier.threadId()) : null;
    return info != null && info.isInNative();
  }
}
