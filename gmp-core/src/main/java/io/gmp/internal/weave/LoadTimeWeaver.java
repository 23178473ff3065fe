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

/** Weaves classes as they load. */
final class LoadTimeWeaver implements ClassFileTransformer {
  private final Weaver weaver;
  private final Instrumentation instrumentation;

  private LoadTimeWeaver(Weaver weaver, Instrumentation instrumentation) {
    this.weaver = weaver;
    this.instrumentation = instrumentation;
  }

  static void install(PackageFilter packages, Instrumentation instrumentation) {
    var weaver = new Weaver(packages, loggedOnAnotherThread());
    instrumentation.addTransformer(new LoadTimeWeaver(weaver, instrumentation));
  }

  /** Logging loads classes, and on this thread could ask for the very class being defined. */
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

  /** Makes the module read the gmp that its loader finds. Returns false if it finds none. */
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
