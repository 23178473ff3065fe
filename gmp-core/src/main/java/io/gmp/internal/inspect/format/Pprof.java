package io.gmp.internal.inspect.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.zip.GZIPOutputStream;

/** Encodes {@link Samples} as pprof's profile.proto, gzipped. */
public final class Pprof {
  // The fields of Profile. Those of the small messages are numbered in the order they are written.
  private static final int SAMPLE_TYPE = 1;
  private static final int SAMPLE = 2;
  private static final int MAPPING = 3;
  private static final int LOCATION = 4;
  private static final int FUNCTION = 5;
  private static final int STRING_TABLE = 6;
  private static final int TIME_NANOS = 9;
  private static final int DURATION_NANOS = 10;
  private static final int PERIOD_TYPE = 11;
  private static final int PERIOD = 12;

  private static final int ONLY_MAPPING = 1;
  private static final String COUNT = "count";
  private static final String NANOSECONDS = "nanoseconds";

  private record Function(String name, String file) {}

  private record Location(int function, int line) {}

  /** A protocol buffer message, of varints and length-prefixed fields. */
  private static final class Message {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

    Message number(int field, long value) {
      varint((long) field << 3);
      varint(value);
      return this;
    }

    Message message(int field, Message value) {
      return bytes(field, value.bytes.toByteArray());
    }

    Message bytes(int field, byte[] value) {
      varint((long) field << 3 | 2);
      varint(value.length);
      bytes.writeBytes(value);
      return this;
    }

    private void varint(long value) {
      long rest = value;
      for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
        bytes.write((int) rest | 0x80);
      }
      bytes.write((int) rest);
    }
  }

  private final Map<String, Integer> strings = new LinkedHashMap<>(Map.of("", 0));
  private final Map<Function, Integer> functions = new LinkedHashMap<>();
  private final Map<Location, Integer> locations = new LinkedHashMap<>();
  private final Message profile = new Message();

  private Pprof() {}

  /** Writes the profile, and leaves {@code out} open. */
  public static void write(Samples samples, OutputStream out) throws IOException {
    ByteArrayOutputStream zipped = new ByteArrayOutputStream();
    try (GZIPOutputStream zip = new GZIPOutputStream(zipped)) {
      new Pprof().encode(samples).bytes.writeTo(zip);
    }
    zipped.writeTo(out);
  }

  private Message encode(Samples samples) {
    Samples.Kind kind = samples.kind();
    Message counted = valueType(kind.counted, COUNT);
    Message timed = kind.timed.isEmpty() ? null : valueType(kind.timed, NANOSECONDS);
    profile.message(SAMPLE_TYPE, counted);
    if (timed != null) {
      profile.message(SAMPLE_TYPE, timed);
    }
    for (Samples.Stack stack : samples.stacks()) {
      profile.message(SAMPLE, sample(stack, timed != null));
    }
    profile.message(PERIOD_TYPE, timed != null && kind == Samples.Kind.CPU ? timed : counted);
    profile.number(PERIOD, samples.period());
    long began = ChronoUnit.NANOS.between(Instant.EPOCH, samples.began());
    profile.number(TIME_NANOS, began).number(DURATION_NANOS, samples.nanos());
    writeTables();
    return profile;
  }

  private Message valueType(String type, String unit) {
    return new Message().number(1, string(type)).number(2, string(unit));
  }

  private Message sample(Samples.Stack stack, boolean timed) {
    Message sample = new Message();
    for (StackTraceElement frame : stack.frames()) {
      sample.number(1, location(frame));
    }
    sample.number(2, stack.count());
    if (timed) {
      sample.number(2, stack.nanos());
    }
    if (!stack.state().isEmpty()) {
      sample.message(3, label("state", stack.state()));
    }
    stack.labels().asMap().forEach((key, value) -> sample.message(3, label(key, value)));
    return sample;
  }

  private Message label(String key, String value) {
    return new Message().number(1, string(key)).number(2, string(value));
  }

  private void writeTables() {
    // Saying that functions (7), files (8) and lines (9) are known stops pprof looking for a
    // binary.
    Message mapping = new Message().number(1, ONLY_MAPPING).number(5, string("java"));
    profile.message(MAPPING, mapping.number(7, 1).number(8, 1).number(9, 1));
    locations.forEach(
        (location, id) -> {
          Message line = new Message().number(1, location.function).number(2, location.line);
          profile.message(
              LOCATION, new Message().number(1, id).number(2, ONLY_MAPPING).message(4, line));
        });
    functions.forEach(
        (function, id) -> {
          Message entry = new Message().number(1, id).number(2, string(function.name));
          profile.message(FUNCTION, entry.number(4, string(function.file)));
        });
    strings.keySet().forEach(text -> profile.bytes(STRING_TABLE, text.getBytes(UTF_8)));
  }

  private int location(StackTraceElement frame) {
    String file = Objects.requireNonNullElse(frame.getFileName(), "");
    int function = idOf(new Function(Dump.function(frame), file), functions, 1);
    return idOf(new Location(function, Math.max(frame.getLineNumber(), 0)), locations, 1);
  }

  private int string(String text) {
    return idOf(text, strings, 0);
  }

  private static <K> int idOf(K key, Map<K, Integer> table, int first) {
    return table.computeIfAbsent(key, unused -> table.size() + first);
  }
}
