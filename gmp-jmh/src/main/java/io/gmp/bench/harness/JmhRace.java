package io.gmp.bench.harness;

import io.gmp.bench.harness.Table.Better;
import io.gmp.bench.harness.Table.Metric;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.results.BenchmarkResult;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.BenchmarkList;
import org.openjdk.jmh.runner.BenchmarkListEntry;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.format.OutputFormatFactory;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** A {@link Work} class, run by JMH once for each number of Ps. */
record JmhRace(String className, List<String> contenders, Options options) implements Race {
  private static final List<Integer> DEFAULT_PROCS = List.of(1, 2);

  static Collection<JmhRace> find(Options options) {
    var races = new TreeMap<String, JmhRace>();
    if (JmhRace.class.getResource(BenchmarkList.BENCHMARK_LIST) == null) {
      return races.values();
    }
    var silent = OutputFormatFactory.createFormatInstance(System.out, VerboseMode.SILENT);
    for (BenchmarkListEntry entry : BenchmarkList.defaultList().getAll(silent, List.of())) {
      String className = entry.getUserClassQName();
      String contender = lastName(entry.getUsername());
      if (options.selects(className, contender)) {
        races
            .computeIfAbsent(className, _ -> new JmhRace(className, new ArrayList<>(), options))
            .contenders
            .add(contender);
      }
    }
    return races.values();
  }

  @Override
  public String name() {
    return Options.shortName(className);
  }

  @Override
  public SequencedMap<String, Table> run(List<String> available) throws RunnerException {
    var tables = new LinkedHashMap<String, Table>();
    Map<String, Table> atOneP = new HashMap<>();
    for (int procs : options.procs(DEFAULT_PROCS)) {
      Map<String, Table> bySetting = new LinkedHashMap<>();
      for (RunResult result : runRounds(available, procs)) {
        add(result, bySetting.computeIfAbsent(setting(result.getParams()), _ -> new Table()));
      }
      bySetting.forEach(
          (setting, table) -> {
            String title = name() + ", procs=" + procs + setting;
            tables.put(title, table);
            System.out.printf("%n%s%n%s", title, table);
            Table base = atOneP.get(setting);
            if (base != null) {
              System.out.println("Speed-up over 1 P: " + table.leadsOver(base));
            }
          });
      if (procs == 1) {
        atOneP.putAll(bySetting);
      }
    }
    return tables;
  }

  private List<RunResult> runRounds(List<String> available, int procs) throws RunnerException {
    var results = new LinkedHashMap<BenchmarkParams, List<BenchmarkResult>>();
    for (int round = 0; round < options.rounds(); round++) {
      for (RunResult run : new Runner(jmhOptions(available, procs).build()).run()) {
        results
            .computeIfAbsent(run.getParams(), _ -> new ArrayList<>())
            .addAll(run.getBenchmarkResults());
      }
    }
    return results.entrySet().stream().map(e -> new RunResult(e.getKey(), e.getValue())).toList();
  }

  private ChainedOptionsBuilder jmhOptions(List<String> available, int procs) {
    boolean profiled = !options.jmh().getProfilers().isEmpty();
    var flags = new ArrayList<>(Jvm.flags(procs));
    flags.addAll(options.jmh().getJvmArgs().orElse(List.of()));
    ChainedOptionsBuilder builder =
        new OptionsBuilder()
            .parent(options.jmh())
            .include("^" + Pattern.quote(className) + "\\.(" + String.join("|", available) + ")$")
            .param("procs", String.valueOf(procs))
            .jvmArgs(flags.toArray(String[]::new))
            .forks(1)
            .addProfiler(Usage.class)
            .shouldFailOnError(true)
            .verbosity(
                options
                    .jmh()
                    .verbosity()
                    .orElse(profiled ? VerboseMode.NORMAL : VerboseMode.SILENT));
    if (options.longRun()) {
      builder
          .warmupTime(options.jmh().getWarmupTime().orElse(TimeValue.seconds(1)))
          .measurementTime(options.jmh().getMeasurementTime().orElse(TimeValue.seconds(1)));
    }
    return builder;
  }

  private static void add(RunResult run, Table table) {
    boolean rate = run.getParams().getMode() == Mode.Throughput;
    Better better = rate ? Better.HIGHER : Better.LOWER;
    add(run, table, rate ? "rate" : "time", better, BenchmarkResult::getPrimaryResult);
    add(run, table, "CPU", Better.LOWER, jvm -> jvm.getSecondaryResults().get(Usage.CPU));
    if (!GoPeer.isContender(lastName(run.getParams().getBenchmark()))) {
      add(
          run,
          table,
          "allocated",
          Better.NEITHER,
          jvm -> jvm.getSecondaryResults().get(Usage.ALLOCATED));
    }
  }

  private static void add(
      RunResult run,
      Table table,
      String name,
      Better better,
      Function<BenchmarkResult, @Nullable Result<?>> figure) {
    var results = new ArrayList<Result<?>>();
    for (BenchmarkResult jvm : run.getBenchmarkResults()) {
      Result<?> result = figure.apply(jvm);
      if (result != null) {
        results.add(result);
      }
    }
    if (!results.isEmpty()) {
      table.put(
          lastName(run.getParams().getBenchmark()),
          new Metric(name, results.getFirst().getScoreUnit(), better),
          Estimate.acrossJvms(results.stream().map(Result::getStatistics)));
    }
  }

  private static String setting(BenchmarkParams params) {
    var setting = new StringJoiner(", ", ", ", "").setEmptyValue("");
    for (String key : params.getParamsKeys()) {
      if (!key.equals("procs")) {
        setting.add(key + "=" + params.getParam(key));
      }
    }
    return setting.toString();
  }

  private static String lastName(String qualified) {
    return qualified.substring(qualified.lastIndexOf('.') + 1);
  }
}
