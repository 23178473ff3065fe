package io.gmp.internal.sched;

import java.nio.file.Path;

/** Controls what sysmon can learn from the OS. */
public final class OsProbe {
  private OsProbe() {}

  /** Hides the caller's M, so that a pause of the JVM cannot pass for a blocking call. */
  public static void hideCurrentThread() {
    M.current().statPath = "no such file";
  }

  /** Makes sysmon read what the OS says of {@code m} from {@code stat}. */
  public static void describe(M m, Path stat) {
    m.statPath = stat.toString();
  }
}
