package io.gmp.bench.harness;

import io.gmp.bench.harness.Table.Better;
import io.gmp.bench.harness.Table.Metric;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.stream.Stream;
import org.openjdk.jmh.util.ListStatistics;
import org.openjdk.jmh.util.Statistics;

/** An {@link Experiment}, run in a new JVM for each contender, setting and number of Ps. */
record ExperimentRace(Experiment experiment, List<String> contenders, Options options)
    implements Race {
  private static final Duration SHORT_TRIAL = Duration.ofSeconds(3);
  private static final Duration LONG_TRIAL = Duration.ofSeconds(10);
  private static final Duration WATCHDOG = Duration.ofMinutes(5);

  static List<ExperimentRace> find(Options options) throws Exception {
    var races = new ArrayList<ExperimentRace>();
    for (String className : benchmarkClasses()) {
      Class<?> type = Class.forName(className, false, Experiment.class.getClassLoader());
      if (!Experiment.class.isAssignableFrom(type) || Modifier.isAbstract(type.getModifiers())) {
        continue;
      }
      List<String> contenders =
          Stream.of(type.getMethods())
              .filter(method -> List.of(method.getParameterTypes()).equals(List.of(Trial.class)))
              .map(Method::getName)
              .filter(name -> options.selects(className, name))
              .sorted()
              .toList();
      if (!contenders.isEmpty()) {
        var experiment = (Experiment) type.getConstructor().newInstance();
        races.add(new ExperimentRace(experiment, contenders, options));
      }
    }
    return races;
  }

  private static List<String> benchmarkClasses() throws Exception {
    Path root = Path.of(Bench.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    try (Stream<Path> files = Files.walk(root.resolve("io/gmp/bench"))) {
      return files
          .map(file -> root.relativize(file).toString().replace(File.separatorChar, '.'))
          .filter(name -> name.matches("[\\w.]+\\.class") && !name.contains("jmh_generated"))
          .map(name -> name.substring(0, name.lastIndexOf('.')))
          .toList();
    }
  }

  @Override
  public String name() {
    return Options.shortName(experiment.getClass().getName());
  }

  @Override
  public SequencedMap<String, Table> run(List<String> available)
      throws IOException, InterruptedException {
    var tables = new LinkedHashMap<String, Table>();
    for (int procs : options.procs(experiment.procs())) {
      for (String setting : options.values("setting", experiment.settings())) {
        Table table = measure(available, procs, setting);
        String suffix = setting.isEmpty() ? "" : ", setting=" + setting;
        String title = name() + ", procs=" + procs + suffix;
        tables.put(title, table);
        System.out.printf("%n%s%n", title);
        System.out.print(table.isEmpty() ? "Skipped: nothing was recorded\n" : table);
      }
    }
    return tables;
  }

  private Table measure(List<String> available, int procs, String setting)
      throws IOException, InterruptedException {
    record Cell(String contender, Metric metric) {}
    var jvms = new LinkedHashMap<Cell, List<Statistics>>();
    for (int round = 0; round < options.rounds(); round++) {
      for (String contender : available) {
        var samples = new LinkedHashMap<Cell, ListStatistics>();
        for (String line : runTrial(contender, procs, setting)) {
          String[] fields = line.split("\t", -1);
          var metric = new Metric(fields[0], fields[1], Better.valueOf(fields[2]));
          samples
              .computeIfAbsent(new Cell(contender, metric), _ -> new ListStatistics())
              .addValue(Double.parseDouble(fields[3]));
        }
        samples.forEach(
            (cell, values) -> jvms.computeIfAbsent(cell, _ -> new ArrayList<>()).add(values));
      }
    }
    var table = new Table();
    jvms.forEach(
        (cell, each) -> table.put(cell.contender, cell.metric, Estimate.acrossJvms(each.stream())));
    return table;
  }

  private List<String> runTrial(String contender, int procs, String setting)
      throws IOException, InterruptedException {
    var flags = new ArrayList<>(Jvm.flags(procs));
    flags.addAll(experiment.jvmFlags(contender));
    flags.addAll(options.jmh().getJvmArgsAppend().orElse(List.of()));
    Duration duration = options.longRun() ? LONG_TRIAL : SHORT_TRIAL;
    Path results = Files.createTempFile("gmp-trial", ".tsv");
    List<String> args =
        List.of(experiment.getClass().getName(), contender, setting, "" + duration, "" + results);
    Process process = Jvm.command(flags, Trial.class.getName(), args).inheritIO().start();
    try {
      if (!process.waitFor(WATCHDOG)) {
        throw new IOException(contender + " was still running after " + WATCHDOG);
      }
      if (process.exitValue() != 0) {
        throw new IOException(contender + " ended with status " + process.exitValue());
      }
      return Files.readAllLines(results);
    } finally {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
      Files.delete(results);
    }
  }
}
