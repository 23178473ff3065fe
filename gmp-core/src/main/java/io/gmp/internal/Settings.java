package io.gmp.internal;

import io.gmp.internal.jdk.Log;
import io.gmp.internal.sched.Config;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** The default scheduler's settings from system properties and the environment. */
public final class Settings {
  private Settings() {}

  /**
   * Returns the number of Ps that the user has asked for, or {@link Config#FOLLOW_CPUS}. Adds a
   * line to {@code warnings} for each bad value.
   */
  public static int maxProcs(List<String> warnings) {
    int count = maxProcs("gmp.maxProcs", System.getProperty("gmp.maxProcs"), warnings);
    return count != Config.FOLLOW_CPUS
        ? count
        : maxProcs("GOMAXPROCS", System.getenv("GOMAXPROCS"), warnings);
  }

  private static int maxProcs(String setting, @Nullable String value, List<String> warnings) {
    if (value == null || value.isBlank()) {
      return Config.FOLLOW_CPUS;
    }
    OptionalInt count = parseProcs(value);
    if (count.isEmpty()) {
      warnings.add(
          "ignoring "
              + setting
              + "="
              + Log.quote(value)
              + ": expected a whole number from 1 to "
              + Config.MAX_PROCS);
    }
    return count.orElse(Config.FOLLOW_CPUS);
  }

  /** Reads a decimal as Go does, so with a plus sign or leading zeros, after stripping spaces. */
  public static OptionalInt parseProcs(String value) {
    String digits = value.strip();
    if (!digits.matches("\\+?0*[1-9][0-9]{0,8}")) {
      return OptionalInt.empty();
    }
    int count = Integer.parseInt(digits);
    return count <= Config.MAX_PROCS ? OptionalInt.of(count) : OptionalInt.empty();
  }
}
