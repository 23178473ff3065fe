package io.gmp.internal.weave;

import io.gmp.Go;
import io.gmp.internal.jdk.JdkFeatures;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What {@code -javaagent:gmp-core.jar[=arguments]} does.
 *
 * <p>Only {@link Entry} refers to this class, so only its users need {@code java.instrument}. The
 * ClassFile API is reached only through {@link LoadTimeWeaver}, and so only if something is woven.
 */
public final class Agent {
  private static final String ADOPT = "--adopt";
  private static final Set<String> OPTIONS = Set.of(ADOPT);

  private Agent() {}

  /**
   * Does what the arguments ask. Ends the JVM with status 2 if they are malformed, or if the
   * application carries a release of gmp that cannot run on this one.
   *
   * @param text the {@link AgentArguments}, or null
   * @param instrumentation the JVM's
   */
  @SuppressWarnings("exports") // This package is exported to java.instrument alone.
  public static void premain(@Nullable String text, Instrumentation instrumentation) {
    try {
      start(AgentArguments.parse(text, OPTIONS), instrumentation);
    } catch (IllegalArgumentException | IllegalStateException | IOException e) {
      // If premain throws, the JVM aborts and buries the message in a crash report.
      System.err.println("gmp agent: " + e.getMessage());
      System.exit(Weave.MISUSE);
    }
  }

  private static void start(AgentArguments arguments, Instrumentation instrumentation)
      throws IOException {
    String version = OwnJar.version();
    if (version != null) {
      NestedGmp.check(version, System.getProperty("java.class.path", ""));
    }
    PackageFilter packages = arguments.packages();
    if (packages != null) {
      JdkFeatures.requireWeaving();
      LoadTimeWeaver.install(packages, instrumentation);
    }
    if (arguments.options().contains(ADOPT)) {
      Go.adoptVirtualThreads();
    }
  }
}
