package io.gmp.internal.inspect.web;

import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/** Writes maps, lists, strings, whole numbers and booleans as JSON, in ASCII and with no markup. */
final class Json {
  private final StringBuilder out = new StringBuilder();

  private Json() {}

  static String of(Object value) {
    return new Json().value(value).out.toString();
  }

  private Json value(Object value) {
    switch (value) {
      case Map<?, ?> map -> {
        out.append('{');
        map.forEach((key, member) -> separate('{').string((String) key).raw(":").value(member));
        out.append('}');
      }
      case List<?> list -> {
        out.append('[');
        list.forEach(element -> separate('[').value(element));
        out.append(']');
      }
      case String text -> string(text);
      case Integer number -> out.append(number);
      case Long number -> out.append(number);
      case Boolean truth -> out.append(truth);
      default -> throw new IllegalArgumentException("not for JSON: " + value.getClass());
    }
    return this;
  }

  private Json separate(char opening) {
    return raw(out.charAt(out.length() - 1) == opening ? "" : ",");
  }

  private Json string(String text) {
    out.append('"');
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c >= ' ' && c <= '~' && "\"\\<>&".indexOf(c) < 0) {
        out.append(c);
      } else {
        out.append("\\u").append(HexFormat.of().toHexDigits(c));
      }
    }
    return raw("\"");
  }

  private Json raw(String json) {
    out.append(json);
    return this;
  }
}
