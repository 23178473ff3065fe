package io.gmp.internal.inspect.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.net.URLDecoder;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A request's parameters. Spaces around a value do not count, and an empty one is absent. */
final class Query {
  private static final int MAX_LENGTH = 2_000;
  private static final Duration MAX_DURATION = Duration.ofMinutes(5);
  private static final Pattern WHOLE = Pattern.compile("\\d{1,18}");
  private static final Pattern DECIMAL = Pattern.compile("\\d{1,9}|\\d{0,9}\\.\\d{1,9}");

  private final Map<String, String> values = new HashMap<>();

  /** Parses the raw query of a valid URI, in which only {@code names} may occur. */
  Query(@Nullable String raw, List<String> names) throws Refusal {
    if (raw == null) {
      return;
    }
    if (raw.length() > MAX_LENGTH) {
      throw bad("the query is longer than " + MAX_LENGTH + " characters");
    }
    for (String pair : raw.split("&", -1)) {
      String[] parts = pair.split("=", 2);
      String name = decode(parts[0]);
      if (!name.isEmpty() && !names.contains(name)) {
        throw bad("unknown parameter " + name + "; this route takes " + names);
      }
      values.put(name, parts.length == 2 ? decode(parts[1]) : "");
    }
  }

  private static String decode(String raw) {
    return URLDecoder.decode(raw, UTF_8).strip();
  }

  String text(String name) {
    return values.getOrDefault(name, "");
  }

  int number(String name, int absent, int min, int max) throws Refusal {
    String text = text(name);
    if (text.isEmpty()) {
      return absent;
    }
    long number = WHOLE.matcher(text).matches() ? Long.parseLong(text) : -1;
    if (number < min || number > max) {
      throw bad(name + " must be a whole number from " + min + " to " + max + ": " + text);
    }
    return (int) number;
  }

  /** Reads the parameter {@code seconds}, which may have a fraction. */
  Duration seconds(int absent) throws Refusal {
    String text = text("seconds");
    if (text.isEmpty()) {
      return Duration.ofSeconds(absent);
    }
    Duration length =
        DECIMAL.matcher(text).matches()
            ? Duration.ofNanos(new BigDecimal(text).movePointRight(9).longValueExact())
            : Duration.ZERO;
    if (length.isZero() || length.compareTo(MAX_DURATION) > 0) {
      throw bad("seconds must be above 0 and at most " + MAX_DURATION.toSeconds() + ": " + text);
    }
    return length;
  }

  private static Refusal bad(String message) {
    return new Refusal(Reply.BAD_REQUEST, message);
  }
}
