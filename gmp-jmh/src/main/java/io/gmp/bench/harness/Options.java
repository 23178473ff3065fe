package io.gmp.bench.harness;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.openjdk.jmh.runner.options.CommandLineOptionException;
import org.openjdk.jmh.runner.options.CommandLineOptions;

/** The command line: {@code [PATTERN] [--long] [--list] [--build-peers] [JMH OPTION...]}. */
record Options(
    Pattern pattern, boolean longRun, boolean list, boolean buildOnly, CommandLineOptions jmh) {
  private static final String PACKAGE = "io.gmp.bench.";

  static Options parse(String... args) throws CommandLineOptionException {
    var rest = new ArrayList<>(List.of(args));
    boolean longRun = rest.remove("--long");
    boolean list = rest.remove("--list");
    boolean buildOnly = rest.remove("--build-peers");
    String pattern = rest.isEmpty() || rest.getFirst().startsWith("-") ? "" : rest.removeFirst();
    var jmh = new CommandLineOptions(rest.toArray(String[]::new));
    if (!jmh.getIncludes().isEmpty()) {
      throw new CommandLineOptionException(
          "Give one pattern, first, with | between alternatives. Not understood: "
              + jmh.getIncludes());
    }
    return new Options(
        Pattern.compile(pattern, Pattern.CASE_INSENSITIVE), longRun, list, buildOnly, jmh);
  }

  /** A class's name as patterns see it and reports show it, such as {@code sched.SpawnTree}. */
  static String shortName(String className) {
    return className.startsWith(PACKAGE) ? className.substring(PACKAGE.length()) : className;
  }

  boolean selects(String className, String contender) {
    return pattern.matcher(shortName(className) + "." + contender).find();
  }

  /** The JVMs for each contender. Contenders take turns, so that a noisy spell hits them alike. */
  int rounds() {
    return Math.max(1, jmh.getForkCount().orElse(longRun ? 3 : 1));
  }

  /** The values that {@code -p name=a,b} gave, else the defaults. */
  List<String> values(String name, List<String> defaults) {
    return List.copyOf(jmh.getParameter(name).orElse(defaults));
  }

  List<Integer> procs(List<?> defaults) {
    return values("procs", defaults.stream().map(String::valueOf).toList()).stream()
        .map(Integer::valueOf)
        .toList();
  }
}
