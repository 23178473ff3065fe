package io.gmp.diag;

/** Names a JDK module that only one tool needs, before the JVM fails on a class of it. */
final class OptionalModule {
  private OptionalModule() {}

  static void require(String module, String user) {
    if (ModuleLayer.boot().findModule(module).isEmpty()) {
      throw new IllegalStateException(
          user + " needs the module " + module + ": name it in --add-modules, to java or jlink");
    }
  }
}
