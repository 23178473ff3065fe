package io.gmp.bench.harness;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One setting's results as a Markdown table: a row a contender, with gmp's lead over each. */
final class Table {
  private static final String SUBJECT = "gmp";

  enum Better {
    LOWER,
    HIGHER,
    NEITHER
  }

  record Metric(String name, String unit, Better better) {
    /** How many times better {@code ours} is than {@code theirs}; empty if either is missing. */
    String lead(@Nullable Estimate ours, @Nullable Estimate theirs) {
      return ours == null || theirs == null ? "" : ratio(ours, theirs).toString();
    }

    Estimate ratio(Estimate ours, Estimate theirs) {
      return better == Better.HIGHER ? ours.over(theirs) : theirs.over(ours);
    }
  }

  private final SequencedMap<Metric, Map<String, Estimate>> results = new LinkedHashMap<>();
  private final SortedSet<String> contenders =
      new TreeSet<>(
          Comparator.comparing((String name) -> !name.startsWith(SUBJECT))
              .thenComparing(Comparator.naturalOrder()));

  void put(String contender, Metric metric, Estimate estimate) {
    contenders.add(contender);
    results.computeIfAbsent(metric, _ -> new LinkedHashMap<>()).put(contender, estimate);
  }

  boolean isEmpty() {
    return results.isEmpty();
  }

  /** gmp's lead over each peer, in the first metric. */
  Map<String, Estimate> leads() {
    var leads = new LinkedHashMap<String, Estimate>();
    for (String peer : contenders) {
      Metric metric = results.firstEntry().getKey();
      Estimate ours = get(metric, SUBJECT);
      Estimate theirs = get(metric, peer);
      if (ours != null && theirs != null && !peer.startsWith(SUBJECT)) {
        leads.put(peer, metric.ratio(ours, theirs));
      }
    }
    return leads;
  }

  /** Each contender's lead, in the first metric, over its own result in {@code base}. */
  String leadsOver(Table base) {
    Metric metric = results.firstEntry().getKey();
    return contenders.stream()
        .map(name -> name + " " + metric.lead(get(metric, name), base.get(metric, name)))
        .collect(joining(", "));
  }

  @Override
  public String toString() {
    var columns = new ArrayList<List<String>>();
    columns.add(column("", name -> name));
    for (Metric metric : results.keySet()) {
      columns.add(column(metric.name + ", " + metric.unit, name -> text(get(metric, name))));
      Estimate ours = get(metric, SUBJECT);
      if (ours != null && metric.better != Better.NEITHER && contenders.size() > 1) {
        columns.add(
            column(
                "gmp's lead",
                name -> name.equals(SUBJECT) ? "" : metric.lead(ours, get(metric, name))));
      }
    }
    var text = new StringBuilder();
    for (int row = 0; row < columns.getFirst().size(); row++) {
      for (List<String> column : columns) {
        text.append("| ").append(column.get(row)).append(' ');
      }
      text.append('|').append(System.lineSeparator());
    }
    return text.toString();
  }

  private @Nullable Estimate get(Metric metric, String contender) {
    return results.getOrDefault(metric, Map.of()).get(contender);
  }

  /** The heading, the rule and the cells, all of one width. */
  private List<String> column(String heading, Function<String, String> cell) {
    List<String> cells = Stream.concat(Stream.of(heading), contenders.stream().map(cell)).toList();
    int width = cells.stream().mapToInt(String::length).max().orElseThrow();
    var padded = new ArrayList<String>();
    cells.forEach(text -> padded.add(" ".repeat(width - text.length()) + text));
    padded.add(1, "-".repeat(width - 1) + ":");
    return padded;
  }

  private static String text(@Nullable Estimate estimate) {
    return estimate == null ? "" : estimate.toString();
  }
}
