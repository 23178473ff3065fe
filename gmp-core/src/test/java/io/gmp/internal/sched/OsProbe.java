package io.gmp.internal.sched;

/** Controls what sysmon can learn from the OS. */
public final class OsProbe {
  private OsProbe() {}

  /** Hides the caller's M, so that a pause of the JVM cannot pass for a blocking call. */
  public static void hideCurrentThread() {
    M.current().statPath = "no such file";
  }
}
