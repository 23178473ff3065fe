package io.gmp.internal.jdk;

/** What differs between JDK 21 and JDK 25. The rest of gmp asks here, and never for a version. */
public final class JdkFeatures {
  private static final int RELEASE = Runtime.version().feature();

  private JdkFeatures() {}

  /**
   * Refuses the first updates of JDK 21, where a yield swallows a wake-up and looks like one.
   *
   * @throws LinkageError naming the update that gmp needs
   */
  static void requireSupported() {
    if (RELEASE == 21 && Runtime.version().update() < 4) {
      throw new LinkageError("gmp needs JDK 21.0.4 or later, and this is " + Runtime.version());
    }
  }

  /**
   * Returns whether a virtual thread stays on its carrier while it holds a monitor, waits to enter
   * one or waits on one.
   */
  public static boolean monitorsPin() {
    return RELEASE < 24;
  }

  /** Returns whether the JDK can tell which monitors a virtual thread holds and waits for. */
  static boolean showsMonitors() {
    return RELEASE >= 25;
  }

  /** Returns whether the JDK's timers and pollers for virtual threads can take gmp's hooks. */
  static boolean hasWaitSeams() {
    return RELEASE >= 25;
  }

  /**
   * Call this before loading a class of the weaver.
   *
   * @throws IllegalStateException if the JDK lacks the ClassFile API
   */
  public static void requireWeaving() {
    if (RELEASE < 25) {
      throw new IllegalStateException(
          "weaving needs JDK 25, and this is JDK "
              + RELEASE
              + ". Classes that were woven on 25 at build time run here, and so does the agent"
              + " with --adopt alone");
    }
  }
}
