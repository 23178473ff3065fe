package io.gmp.internal.weave;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Weaves classes as they load: {@code -javaagent:gmp-core.jar[=packages]}.
 *
 * <p>Nothing else in gmp refers to this class, so only its users need {@code java.instrument}.
 */
public final class Agent {
  private Agent() {}

  /**
   * Installs the weaver, or ends the JVM with status 2 if the package list is malformed.
   *
   * @param packages a {@link PackageFilter} list; null for every class
   * @param instrumentation the JVM's
   */
  @SuppressWarnings("exports") // This package is exported to java.instrument alone.
  public static void premain(@Nullable String packages, Instrumentation instrumentation) {
    PackageFilter filter;
    try {
      filter = PackageFilter.parse(packages == null ? "" : packages);
    } catch (IllegalArgumentException e) {
      // Thrown from here, it would be buried in the report of a JVM crash.
      System.err.println("gmp agent: " + e.getMessage());
      System.exit(Weave.MISUSE);
      return;
    }
    var weaver = new Weaver(filter, loggedOnAnotherThread());
    instrumentation.addTransformer(new Transformer(weaver, instrumentation));
  }

  /** A logger loads classes, and one of them may be the class that this thread is defining. */
  private static Consumer<String> loggedOnAnotherThread() {
    Executor logging =
        new ThreadPoolExecutor(
            0,
            1,
            0,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            Thread.ofPlatform().name("gmp-weaver-log").daemon(false).factory());
    return warning ->
        logging.execute(() -> System.getLogger("io.gmp").log(System.Logger.Level.WARNING, warning));
  }

  private record Transformer(Weaver weaver, Instrumentation instrumentation)
      implements ClassFileTransformer {

    @Override
    public byte @Nullable [] transform(
        Module module,
        @Nullable ClassLoader loader,
        @Nullable String internalName,
        @Nullable Class<?> redefined,
        @Nullable ProtectionDomain domain,
        byte[] classFile) {
      if (loader == null || isJdk(module, loader)) {
        return null;
      }
      String name = internalName == null ? "a class" : internalName.replace('/', '.');
      if (internalName != null && !weaver.selects(name)) {
        return null;
      }
      byte[] woven = weaver.weave(name, classFile);
      return woven != null && link(module, loader, name) ? woven : null;
    }

    /** The JDK's tools, such as jdk.compiler, are defined by the application's loader. */
    private static boolean isJdk(Module module, ClassLoader loader) {
      return loader.equals(ClassLoader.getPlatformClassLoader())
          || (module.isNamed() && module.getName().startsWith("jdk."));
    }

    /** Lets the module read whichever copy of gmp its loader finds; false if that finds none. */
    private boolean link(Module module, ClassLoader loader, String name) {
      Module gmp;
      try {
        gmp = Class.forName(SafePointCall.OWNER_NAME, false, loader).getModule();
      } catch (ClassNotFoundException | LinkageError e) {
        weaver.leftAlone(name, "its " + loader.getClass().getName() + " cannot load io.gmp");
        return false;
      }
      if (!module.canRead(gmp)) {
        instrumentation.redefineModule(module, Set.of(gmp), Map.of(), Map.of(), Set.of(), Map.of());
      }
      return true;
    }
  }
}
