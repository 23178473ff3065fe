package io.gmp.bench.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Kotlin coroutines, for contenders called {@code kotlin} or {@code kotlinSomething}. The files in
 * src/main/kotlin are compiled only when such a contender is about to run, so Java reaches them by
 * reflection, and a call should do a whole batch of work.
 */
public final class KotlinPeer {
  private static final Path SOURCES = Path.of("src/main/kotlin");
  private static final Path JAR = Path.of("target/peers/kotlin.jar");
  private static final ClassLoader LOADER = loader();

  private KotlinPeer() {}

  /** Calls a top-level function of {@code file}.kt that takes Ints and returns a Long. */
  public static long call(String file, String function, int... args)
      throws ReflectiveOperationException {
    var types = new Class<?>[args.length];
    Arrays.fill(types, int.class);
    Method method = LOADER.loadClass(file + "Kt").getMethod(function, types);
    return (Long) method.invoke(null, IntStream.of(args).boxed().toArray());
  }

  static boolean isContender(String name) {
    return name.matches("kotlin([A-Z].*)?");
  }

  /** Compiles the sources, unless the jar is newer than all of them. */
  static void build() throws IOException, InterruptedException {
    try (Stream<Path> files = Files.walk(SOURCES)) {
      if (files.allMatch(file -> file.toFile().lastModified() < JAR.toFile().lastModified())) {
        return;
      }
    }
    var args = new ArrayList<>(List.of("-no-stdlib", "-no-reflect", "-jvm-target", "21"));
    args.addAll(List.of("-cp", Jvm.CLASS_PATH, "-d", JAR.toString(), SOURCES.toString()));
    List<String> flags =
        List.of(
            "-XX:TieredStopAtLevel=1",
            "--enable-native-access=ALL-UNNAMED",
            "--sun-misc-unsafe-memory-access=allow");
    String compiler = "org.jetbrains.kotlin.cli.jvm.K2JVMCompiler";
    if (Jvm.command(flags, compiler, args).inheritIO().start().waitFor() != 0) {
      throw new IOException("The Kotlin peers do not compile");
    }
  }

  private static ClassLoader loader() {
    try {
      return new URLClassLoader(new URL[] {JAR.toUri().toURL()}, KotlinPeer.class.getClassLoader());
    } catch (MalformedURLException e) {
      throw new UncheckedIOException(e);
    }
  }
}
