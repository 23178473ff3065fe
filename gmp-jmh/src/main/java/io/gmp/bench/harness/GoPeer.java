package io.gmp.bench.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/**
 * Real Go, for contenders called {@code go} or {@code goSomething}. Each directory of src/main/go
 * is a program. A call costs a round trip through a pipe, so it should do a millisecond's work or
 * more.
 */
@State(Scope.Benchmark)
public class GoPeer implements AutoCloseable {
  private static final File SOURCES = new File("src/main/go");
  private static final Path BINARIES = Path.of("target/peers/go").toAbsolutePath();

  private final Map<String, Process> running = new HashMap<>();

  /** A command for a program that speaks for itself, such as a server, with GOMAXPROCS set. */
  public static ProcessBuilder command(String program, String... args) {
    var command = new ArrayList<>(List.of(args));
    command.addFirst(BINARIES.resolve(program).toString());
    var builder = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
    builder.environment().put("GOMAXPROCS", String.valueOf(Jvm.procs()));
    return builder;
  }

  /** Runs a function that {@code program} gave to {@code peer.Serve}, and returns its result. */
  public long call(String program, String function, int... args) throws IOException {
    Process process = running.get(program);
    if (process == null) {
      process = command(program).start();
      running.put(program, process);
    }
    Writer requests = process.outputWriter(UTF_8);
    requests.write(function);
    for (int arg : args) {
      requests.write(" " + arg);
    }
    requests.write('\n');
    requests.flush();
    String reply = process.inputReader(UTF_8).readLine();
    if (reply == null) {
      throw new IOException("The Go program " + program + " died in " + function);
    }
    return Long.parseLong(reply);
  }

  /**
   * Ends the programs early; they also end with this JVM. Not a JMH tear-down, which would run
   * before {@link Usage} had read their CPU time.
   */
  @Override
  public void close() {
    running.values().forEach(Process::destroyForcibly);
    running.clear();
  }

  static boolean isContender(String name) {
    return name.matches("go([A-Z].*)?");
  }

  /** Builds every program, or returns false if there is no {@code go} to run. */
  static boolean build() throws IOException, InterruptedException {
    Files.createDirectories(BINARIES);
    var build = new ProcessBuilder("go", "build", "-buildvcs=false", "-o", "" + BINARIES, "./...");
    build.environment().put("CGO_ENABLED", "0");
    Process process;
    try {
      process = build.directory(SOURCES).inheritIO().start();
    } catch (IOException _) {
      return false;
    }
    if (process.waitFor() != 0) {
      throw new IOException("The Go peers do not compile");
    }
    return true;
  }
}
