package io.gmp.internal.jdk;

/** The switch for the hooks that bring a goroutine's JDK waits to its own scheduler. */
public final class JdkHooks {
  private static final boolean ENABLED =
      JdkFeatures.hasWaitSeams()
          && !System.getProperty("gmp.jdkHooks", "").strip().equalsIgnoreCase("false");

  private JdkHooks() {}

  /** Returns false on JDK 21, or if {@code gmp.jdkHooks} was {@code false} when first asked. */
  public static boolean enabled() {
    return ENABLED;
  }
}
