package io.gmp.bench.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.PatternSyntaxException;
import org.openjdk.jmh.runner.options.CommandLineOptionException;

/** Runs the benchmarks and measurements that a pattern names. See docs/contributing.md. */
public final class Bench {
  private static final Path CHART = Path.of("target/benchmarks.svg");

  private Bench() {}

  public static void main(String[] args) throws Exception {
    Options options;
    try {
      options = Options.parse(args);
    } catch (CommandLineOptionException | PatternSyntaxException e) {
      System.err.println(e.getMessage());
      System.exit(2);
      return;
    }
    var races = new ArrayList<Race>(JmhRace.find(options));
    races.addAll(ExperimentRace.find(options));
    races.sort(Comparator.comparing(Race::name));
    if (races.isEmpty()) {
      System.err.println("Nothing matches " + options.pattern() + ". --list shows what there is.");
      System.exit(2);
    }
    if (options.list()) {
      races.forEach(race -> System.out.println(race.name() + " " + race.contenders()));
      return;
    }
    List<String> skipped = buildPeers(races);
    if (!options.buildOnly()) {
      var chart = new Chart();
      boolean allRan = runAll(races, skipped, chart);
      Files.createDirectories(CHART.toAbsolutePath().getParent());
      Files.writeString(CHART, chart.svg("How many times better gmp is. " + platform()));
      System.out.printf("%nChart: %s%n", CHART.toAbsolutePath());
      System.exit(allRan ? 0 : 1);
    }
  }

  /** Builds the peers written in other languages, and returns the contenders that cannot run. */
  private static List<String> buildPeers(List<Race> races)
      throws IOException, InterruptedException {
    List<String> all = races.stream().flatMap(race -> race.contenders().stream()).toList();
    if (all.stream().anyMatch(KotlinPeer::isContender)) {
      KotlinPeer.build();
    }
    List<String> go = all.stream().filter(GoPeer::isContender).toList();
    return go.isEmpty() || GoPeer.build() ? List.of() : go;
  }

  private static String platform() {
    return "JDK "
        + Runtime.version()
        + ", "
        + Runtime.getRuntime().availableProcessors()
        + " cores";
  }

  private static boolean runAll(List<Race> races, List<String> skipped, Chart chart) {
    System.out.printf(
        "%s. A lead above 1 means that gmp is that many times better.%n"
            + "Errors are standard deviations across JVMs, and need -f 2 or more.%n",
        platform());
    boolean allRan = true;
    for (Race race : races) {
      List<String> available =
          race.contenders().stream().filter(c -> !skipped.contains(c)).toList();
      try {
        if (!available.isEmpty()) {
          chart.addAll(race.run(available));
        }
      } catch (Exception e) {
        System.err.println(race.name() + " failed:");
        e.printStackTrace();
        allRan = false;
      }
      if (available.size() < race.contenders().size()) {
        System.out.printf("%n%s: Go skipped, as `go` is not on the PATH%n", race.name());
      }
    }
    return allRan;
  }
}
