package io.gmp.internal.inspect.format;

import io.gmp.internal.inspect.Inspector;
import io.gmp.internal.jdk.Log;
import io.gmp.internal.sched.Engine;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The default scheduler's options from {@code -Dgmp.debug} and {@code GODEBUG}: {@code name=number}
 * pairs with commas between them. For each name the property wins, and then the later pair.
 *
 * @param schedTraceMillis how often to print the scheduler's state; 0 for never
 * @param schedDetail whether that includes each P, M and G
 * @param deadlock whether {@code Go.main} reports a deadlock that it suspects but cannot prove
 * @param accounting whether goroutines' running time is kept
 */
public record DebugOptions(
    int schedTraceMillis, boolean schedDetail, boolean deadlock, boolean accounting) {
  private static final String SCHEDTRACE = "schedtrace";
  private static final String SCHEDDETAIL = "scheddetail";
  private static final String DEADLOCK = "deadlock";
  private static final String ACCOUNTING = "accounting";
  private static final List<String> NAMES = List.of(SCHEDTRACE, SCHEDDETAIL, DEADLOCK, ACCOUNTING);

  private static volatile DebugOptions current = new DebugOptions(0, false, false, false);

  /** Returns the options in force. */
  static DebugOptions current() {
    return current;
  }

  /** Puts the two settings in force for the default scheduler's {@code engine}. */
  public static void apply(
      Engine engine,
      @Nullable String property,
      @Nullable String variable,
      Consumer<String> warnings) {
    DebugOptions options = parse(property, variable, warnings);
    current = options;
    if (options.accounting) {
      engine.accounting().turnOn();
    }
    if (options.schedTraceMillis > 0) {
      Inspector inspector = Inspector.of(engine);
      inspector.start(() -> options.printForEver(inspector), "-schedtrace");
    }
  }

  static DebugOptions parse(
      @Nullable String property, @Nullable String variable, Consumer<String> warnings) {
    Map<String, Integer> values = new HashMap<>();
    read("GODEBUG", variable, false, values, warnings);
    read("gmp.debug", property, true, values, warnings);
    return new DebugOptions(
        values.getOrDefault(SCHEDTRACE, 0),
        values.getOrDefault(SCHEDDETAIL, 0) > 0,
        values.getOrDefault(DEADLOCK, 0) > 0,
        values.getOrDefault(ACCOUNTING, 0) > 0);
  }

  /** Go programs read GODEBUG too, so an unknown name in it is not an error. */
  private static void read(
      String setting,
      @Nullable String text,
      boolean ours,
      Map<String, Integer> values,
      Consumer<String> warnings) {
    for (String pair : text == null ? new String[0] : text.split(",", -1)) {
      String[] parts = pair.split("=", 2);
      String name = parts[0].strip().toLowerCase(Locale.ROOT);
      String problem = null;
      if (!NAMES.contains(name)) {
        problem = ours && !pair.isBlank() ? "expected one of " + String.join(", ", NAMES) : null;
      } else if (parts.length == 2 && parts[1].strip().matches("\\+?0*[0-9]{1,9}")) {
        values.put(name, Integer.parseInt(parts[1].strip()));
      } else if (parts.length == 1 || !parts[1].isBlank()) {
        problem = "expected " + name + "=N, where N is a whole number";
      }
      if (problem != null) {
        warnings.accept("ignoring " + Log.quote(pair.strip()) + " in " + setting + ": " + problem);
      }
    }
  }

  private void printForEver(Inspector inspector) {
    try {
      while (true) {
        System.err.println(
            schedDetail ? SchedTrace.detail(inspector) : SchedTrace.summary(inspector));
        Thread.sleep(schedTraceMillis);
      }
    } catch (InterruptedException e) {
      // Somebody wants the thread gone, and nothing depends on it.
    }
  }
}
