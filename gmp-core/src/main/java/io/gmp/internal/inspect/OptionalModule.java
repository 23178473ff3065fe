package io.gmp.internal.inspect;

/** Names a JDK module that only one tool needs, before the JVM fails on a class of it. */
public final class OptionalModule {
  private OptionalModule() {}

  /** Throws unless the JVM has {@code module}, which {@code user} needs. */
  public static void require(String module, String user) {
    if (ModuleLayer.boot().findModule(module).isEmpty()) {
      throw new IllegalStateException(
          user + " needs the module " + module + ": name it in --add-modules, to java or jlink");
    }
  }
}
