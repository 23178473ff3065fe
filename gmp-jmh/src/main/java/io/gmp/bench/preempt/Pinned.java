package io.gmp.bench.preempt;

import io.gmp.Go;
import io.gmp.bench.harness.Experiment;
import io.gmp.bench.harness.Trial;
import io.gmp.bench.harness.Work;
import java.io.File;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jctools.queues.MessagePassingQueue;

/**
 * Bursts of 200 tasks that wait inside {@code synchronized} on JDK 21, where that pins a carrier.
 * They either sleep for 10 ms, or meet: each waits until all have arrived. The variable {@code
 * JDK21} names that JDK's home.
 */
public class Pinned extends Experiment {
  private static final String PROGRAM = "src/main/java/io/gmp/bench/preempt/PinnedProgram.java";

  @Override
  protected List<Integer> procs() {
    return List.of(2);
  }

  @Override
  protected List<String> settings() {
    return List.of("sleep", "meet");
  }

  public void gmp(Trial trial) throws Exception {
    run(trial, "gmp", "monitor", trial.procs());
  }

  public void virtualThreads(Trial trial) throws Exception {
    run(trial, "virtual", "monitor", trial.procs());
  }

  /** The usual remedy, which holds until more tasks than that wait. */
  public void virtualThreadsOn256Carriers(Trial trial) throws Exception {
    run(trial, "virtual", "monitor", 256);
  }

  /** The remedy for code that one can edit. */
  public void virtualThreadsWithLocks(Trial trial) throws Exception {
    run(trial, "virtual", "lock", trial.procs());
  }

  public void platformThreads(Trial trial) throws Exception {
    run(trial, "platform", "monitor", trial.procs());
  }

  private static void run(Trial trial, String executor, String lock, int threads) throws Exception {
    String home = System.getenv("JDK21");
    if (home == null) {
      System.err.println("Set JDK21 to the home of a JDK 21");
      return;
    }
    var command = new ArrayList<>(List.of(Path.of(home, "bin", "java").toString()));
    command.addAll(List.of("-XX:+UseG1GC", "-Xms1g", "-Xmx4g", "-XX:+AlwaysPreTouch"));
    command.add("-Dgmp.maxProcs=" + threads);
    command.add("-Djdk.virtualThreadScheduler.parallelism=" + threads);
    command.add("--class-path");
    command.add(home(Go.class) + File.pathSeparator + home(MessagePassingQueue.class));
    command.addAll(List.of(PROGRAM, executor, lock, trial.setting()));
    Process process =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    List<String> bursts = process.inputReader().readAllLines();
    Work.check(0, process.waitFor());
    for (int i = 0; i < bursts.size(); i++) {
      String[] figures = bursts.get(i).split(" ", 2);
      long unfinished = Long.parseLong(figures[0]);
      trial.note("unfinished", "tasks", (double) unfinished);
      if (unfinished == 0) {
        trial.cost(i == 0 ? "first burst" : "later ones", "ms", Long.parseLong(figures[1]) / 1e6);
      }
    }
  }

  private static Path home(Class<?> type) throws URISyntaxException {
    return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
  }
}
