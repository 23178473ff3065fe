package io.gmp.internal.sched;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.jdk.Log;
import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A goroutine's labels. They are immutable, so a child shares its parent's. */
public final class Labels {
  /** No label. */
  public static final Labels NONE = new Labels(new TreeMap<>());

  private static final int MAX_KEYS = 128;
  private static final int MAX_KEY_LENGTH = 256;
  private static final int MAX_VALUE_LENGTH = 16_384;

  private final SortedMap<String, String> pairs;

  /** Worked out when first needed, as a string's is. */
  private int hash;

  private Labels(SortedMap<String, String> pairs) {
    this.pairs = pairs;
  }

  /**
   * Returns these labels with one added or replaced.
   *
   * @throws IllegalArgumentException if that would pass a limit
   */
  public Labels with(String key, String value) {
    if (requireNonNull(key, "key").isEmpty() || key.length() > MAX_KEY_LENGTH) {
      throw new IllegalArgumentException(
          "a label's key must have from 1 to " + MAX_KEY_LENGTH + " characters: " + key.length());
    }
    if (requireNonNull(value, "value").length() > MAX_VALUE_LENGTH) {
      throw refusal(key, "has " + value.length() + " characters, of at most " + MAX_VALUE_LENGTH);
    }
    SortedMap<String, String> more = new TreeMap<>(pairs);
    more.put(key, value);
    if (more.size() > MAX_KEYS) {
      throw refusal(key, "is one too many: a goroutine can have " + MAX_KEYS);
    }
    return new Labels(more);
  }

  private static IllegalArgumentException refusal(String key, String why) {
    return new IllegalArgumentException("the label " + Log.quote(key) + " " + why);
  }

  public boolean isEmpty() {
    return pairs.isEmpty();
  }

  /** Returns an unmodifiable view, in the order of the keys. */
  public Map<String, String> asMap() {
    return Collections.unmodifiableSortedMap(pairs);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other || (other instanceof Labels labels && pairs.equals(labels.pairs));
  }

  @Override
  public int hashCode() {
    int known = hash;
    if (known == 0) {
      for (Map.Entry<String, String> pair : pairs.entrySet()) {
        known = 1_000_003 * known + 31 * pair.getKey().hashCode() + pair.getValue().hashCode();
      }
      hash = known;
    }
    return known;
  }

  /** Returns one line in Go's layout: <code>{"key": "value", ...}</code>. */
  @Override
  public String toString() {
    return pairs.entrySet().stream()
        .map(pair -> Log.quote(pair.getKey()) + ": " + Log.quote(pair.getValue()))
        .collect(Collectors.joining(", ", "{", "}"));
  }
}
