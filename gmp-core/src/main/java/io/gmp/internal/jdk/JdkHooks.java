package io.gmp.internal.jdk;

/** The switch for the hooks that bring a goroutine's JDK waits to its own scheduler. */
public final class JdkHooks {
  private static final boolean ENABLED =
      !System.getProperty("gmp.jdkHooks", "").strip().equalsIgnoreCase("false");

  private JdkHooks() {}

  /** Returns false if the property {@code gmp.jdkHooks} was {@code false} when first asked. */
  public static boolean enabled() {
    return ENABLED;
  }
}
