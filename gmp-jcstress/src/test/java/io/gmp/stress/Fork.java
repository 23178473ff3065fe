package io.gmp.stress;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A run of tests in a JVM of their own, so that they share no JIT profile or stuck thread. */
record Fork(Verdict verdict, String output) {
  /** How a fork ended, told by its exit status. */
  enum Verdict {
    PASSED(0),
    /** A forbidden outcome or a Lincheck failure. */
    VIOLATION(42),
    ERROR(1);

    private final int status;

    Verdict(int status) {
      this.status = status;
    }

    void exit() {
      System.exit(status);
    }

    static Verdict of(int status) {
      return status == PASSED.status ? PASSED : status == VIOLATION.status ? VIOLATION : ERROR;
    }
  }

  static final String CLASS_PATH = System.getProperty("java.class.path");

  /** Runs {@code main}; classes in {@code overrides} take the place of the real ones. */
  static Fork run(List<Path> overrides, Duration limit, Class<?> main, List<String> args)
      throws IOException, InterruptedException {
    var classPath = new StringBuilder();
    overrides.forEach(path -> classPath.append(path).append(File.pathSeparator));
    var command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-ea",
                "-Xms256m",
                "-XX:+UseParallelGC",
                "-XX:-RestrictContended",
                "-XX:+EnableDynamicAgentLoading",
                "--enable-native-access=ALL-UNNAMED",
                "--sun-misc-unsafe-memory-access=allow",
                "-cp",
                classPath + CLASS_PATH,
                main.getName()));
    command.addAll(args);

    Path log = Files.createTempFile("gmp-stress", ".log");
    Process process =
        new ProcessBuilder(command)
            .directory(new File("target"))
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      if (!process.waitFor(limit.toMillis(), TimeUnit.MILLISECONDS)) {
        return new Fork(Verdict.ERROR, Files.readString(log) + "Still running after " + limit);
      }
      return new Fork(Verdict.of(process.exitValue()), Files.readString(log));
    } finally {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly().waitFor();
      Files.delete(log);
    }
  }
}
