package io.gmp.internal.weave;

import java.lang.instrument.Instrumentation;
import org.jspecify.annotations.Nullable;

/**
 * The entry points that the jar's manifest names. The build compiles this file once more, for Java
 * 8, so that an old JDK gets an explanation. It would otherwise abort, if gmp is its agent.
 */
public final class Entry {
  private Entry() {}

  /**
   * Runs {@link Weave}.
   *
   * @param args that command's
   */
  public static void main(String[] args) {
    try {
      Weave.main(args);
    } catch (UnsupportedClassVersionError e) {
      refuse("weaving needs JDK 25");
    }
  }

  private static void refuse(String need) {
    System.err.println("gmp: " + need + ", and this is JDK " + System.getProperty("java.version"));
    System.exit(Weave.MISUSE);
  }

  /** A class of its own, so that the command needs no {@code java.instrument}. */
  public static final class Premain {
    private Premain() {}

    /**
     * Starts the {@link Agent}.
     *
     * @param text its arguments
     * @param instrumentation the JVM's
     */
    @SuppressWarnings("exports") // This package is exported to java.instrument alone.
    public static void premain(@Nullable String text, Instrumentation instrumentation) {
      try {
        Agent.premain(text, instrumentation);
      } catch (UnsupportedClassVersionError e) {
        refuse("the agent needs JDK 21 or later");
      }
    }
  }
}
