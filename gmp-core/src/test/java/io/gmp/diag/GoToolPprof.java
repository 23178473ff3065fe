package io.gmp.diag;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Runs the real {@code go tool pprof}, which keeps its files in {@code directory}. */
record GoToolPprof(Path directory) {
  private static final boolean HAS_GO =
      Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
          .anyMatch(entry -> Files.isExecutable(Path.of(entry, "go")));

  /** Skips the test if Go is missing. */
  GoToolPprof {
    assumeTrue(HAS_GO, "go is not on the PATH");
  }

  /** Go compiles the tool on its first use, which takes longer than a test may. */
  static void build() throws IOException, InterruptedException {
    if (HAS_GO) {
      new ProcessBuilder("go", "tool", "-n", "pprof")
          .redirectOutput(Redirect.DISCARD)
          .redirectError(Redirect.DISCARD)
          .start()
          .waitFor();
    }
  }

  /** Returns its report on a file or a URL. It may complain of nothing. */
  String report(String source, String... options) throws IOException, InterruptedException {
    Path out = directory.resolve("out");
    Path err = directory.resolve("err");
    List<String> command = new ArrayList<>(List.of("go", "tool", "pprof"));
    command.addAll(List.of(options));
    command.add(source);
    var builder = new ProcessBuilder(command);
    builder.environment().put("PPROF_TMPDIR", directory.toString());
    Process process = builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
    try {
      int status = process.waitFor();
      String complaints = Files.readString(err).replaceAll("(Fetching|Saved) profile .*\\R", "");
      assertEquals("0", status + complaints);
      return Files.readString(out);
    } finally {
      process.destroyForcibly();
    }
  }
}
