package io.gmp.bench.harness;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** How every contender's JVM is started. */
final class Jvm {
  static final String CLASS_PATH = System.getProperty("java.class.path");

  private Jvm() {}

  /** The same heap for all, and {@code procs} threads for each default scheduler. */
  static List<String> flags(int procs) {
    return List.of(
        "-XX:+UseG1GC",
        "-Xms1g",
        "-Xmx4g",
        "-XX:+AlwaysPreTouch",
        "--enable-native-access=ALL-UNNAMED",
        "--sun-misc-unsafe-memory-access=allow",
        "-Dgmp.maxProcs=" + procs,
        "-Djdk.virtualThreadScheduler.parallelism=" + procs,
        "-Djava.util.concurrent.ForkJoinPool.common.parallelism=" + procs,
        "-Dkotlinx.coroutines.scheduler.core.pool.size=" + procs);
  }

  /** The number that {@link #flags} gave this JVM. */
  static int procs() {
    return Integer.getInteger("gmp.maxProcs", Runtime.getRuntime().availableProcessors());
  }

  static ProcessBuilder command(List<String> flags, String mainClass, List<String> args) {
    var launch = new ArrayList<>(List.of("-cp", CLASS_PATH, mainClass));
    launch.addAll(args);
    return command(flags, launch);
  }

  static ProcessBuilder command(List<String> flags, List<String> args) {
    var command = new ArrayList<String>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(flags);
    command.addAll(args);
    return new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
  }
}
