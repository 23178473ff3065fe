package io.gmp.bench.sched;

import io.gmp.Go;
import io.gmp.bench.harness.Experiment;
import io.gmp.bench.harness.Trial;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import org.jctools.queues.MessagePassingQueue;

/** A whole process that runs one task, on a JVM with no flags or with an AOT cache. */
public class StartUp extends Experiment {
  private static final int RUNS = 12;
  private static final String OUTPUT = "ran";

  /** The program on gmp. */
  public static final class FirstGoroutine {
    private FirstGoroutine() {}

    public static void main(String[] args) throws InterruptedException {
      Go.spawn(() -> System.out.print(OUTPUT)).join();
    }
  }

  /** The program on a virtual thread. */
  public static final class FirstVirtualThread {
    private FirstVirtualThread() {}

    public static void main(String[] args) throws InterruptedException {
      Thread.startVirtualThread(() -> System.out.print(OUTPUT)).join();
    }
  }

  @Override
  protected List<Integer> procs() {
    return List.of(2);
  }

  @Override
  protected List<String> settings() {
    return List.of("plain", "aot");
  }

  public void gmp(Trial trial) throws Exception {
    measure(FirstGoroutine.class, trial);
  }

  public void virtualThreads(Trial trial) throws Exception {
    measure(FirstVirtualThread.class, trial);
  }

  private static void measure(Class<?> program, Trial trial) throws Exception {
    Path directory = Files.createTempDirectory("gmp-start-up");
    Path jar = directory.resolve("program.jar");
    Path cache = directory.resolve("program.aot");
    try {
      pack(program, jar);
      String classPath = jar + File.pathSeparator + home(MessagePassingQueue.class);
      var args = new ArrayList<>(List.of("-cp", classPath, program.getName()));
      if (trial.setting().equals("aot")) {
        args.addFirst("-XX:AOTCacheOutput=" + cache);
        run(args);
        args.set(0, "-XX:AOTCache=" + cache);
      }
      run(args);
      for (int i = 0; i < RUNS; i++) {
        long start = System.nanoTime();
        run(args);
        trial.cost("process", "ms", (System.nanoTime() - start) / 1e6);
      }
    } finally {
      for (Path file : List.of(jar, cache, directory)) {
        Files.deleteIfExists(file);
      }
    }
  }

  /** Puts the program and gmp in a jar, as they would be deployed. */
  private static void pack(Class<?> program, Path jar) throws IOException, URISyntaxException {
    var args = new ArrayList<>(List.of("--create", "--file", jar.toString()));
    args.addAll(List.of("-C", home(program), program.getName().replace('.', '/') + ".class"));
    args.addAll(List.of("-C", home(Go.class), "io"));
    ToolProvider tool = ToolProvider.findFirst("jar").orElseThrow();
    if (tool.run(System.out, System.err, args.toArray(String[]::new)) != 0) {
      throw new IOException("could not make " + jar);
    }
  }

  private static void run(List<String> args) throws IOException, InterruptedException {
    var command = new ArrayList<>(args);
    command.addFirst(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = process.inputReader().readAllAsString();
    if (process.waitFor() != 0 || !output.startsWith(OUTPUT)) {
      throw new IOException(output);
    }
  }

  private static String home(Class<?> type) throws URISyntaxException {
    return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI()).toString();
  }
}
