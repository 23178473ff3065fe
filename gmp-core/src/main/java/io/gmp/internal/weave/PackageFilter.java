package io.gmp.internal.weave;

import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Chooses classes by name, from a list such as {@code com.acme,-com.acme.generated}.
 *
 * <p>An entry names a package with those below it, or a class with its nested ones; a leading minus
 * excludes. The longest entry that matches decides, so order does not matter. A class that none
 * matches is chosen only if the list includes nothing.
 */
final class PackageFilter {
  /** What may separate entries, as the inside of a character class. */
  static final String SEPARATOR_CHARS = ",;:\\s\\h";

  private static final Pattern SEPARATORS = Pattern.compile("[" + SEPARATOR_CHARS + "]+");
  private static final Pattern SPACED_SIGN = Pattern.compile("(?<=[-!+])[\\s\\h]+");
  private static final Pattern WILDCARD_TAIL = Pattern.compile("\\.\\*{0,2}$");

  /** Whether each name is included. */
  private final Map<String, Boolean> entries;

  private final boolean acceptsOthers;

  private PackageFilter(Map<String, Boolean> entries, boolean acceptsOthers) {
    this.entries = entries;
    this.acceptsOthers = acceptsOthers;
  }

  /**
   * Reads a list. An empty one chooses every class.
   *
   * @throws IllegalArgumentException naming an entry that is malformed or contradicts another
   */
  static PackageFilter parse(String list) {
    var entries = new HashMap<String, Boolean>();
    boolean everything = false;
    for (String entry : SEPARATORS.split(SPACED_SIGN.matcher(list).replaceAll(""), -1)) {
      if (entry.equals("*") || entry.equals("**")) {
        everything = true;
      } else if (!entry.isEmpty()) {
        add(entry, entries);
      }
    }
    return new PackageFilter(Map.copyOf(entries), everything || !entries.containsValue(true));
  }

  private static void add(String entry, Map<String, Boolean> entries) {
    boolean included = !entry.startsWith("-") && !entry.startsWith("!");
    String unsigned = included && !entry.startsWith("+") ? entry : entry.substring(1);
    String name = WILDCARD_TAIL.matcher(unsigned.replace('/', '.')).replaceFirst("");
    for (String part : name.split("\\.", -1)) {
      if (!isIdentifier(part)) {
        throw new IllegalArgumentException(
            "\""
                + entry
                + "\" names no package or class; write a list like com.acme,-com.acme.gen");
      }
    }
    Boolean earlier = entries.put(name, included);
    if (earlier != null && earlier != included) {
      throw new IllegalArgumentException("\"" + name + "\" is both included and excluded");
    }
  }

  private static boolean isIdentifier(String text) {
    return !text.isEmpty()
        && Character.isJavaIdentifierStart(text.codePointAt(0))
        && text.codePoints()
            .allMatch(
                c -> Character.isJavaIdentifierPart(c) && !Character.isIdentifierIgnorable(c));
  }

  /** Returns whether the class with this binary name is chosen. */
  boolean accepts(String className) {
    for (int end = className.length(); end > 0; end--) {
      if (end == className.length() || isBoundary(className.charAt(end))) {
        Boolean included = entries.get(className.substring(0, end));
        if (included != null) {
          return included;
        }
      }
    }
    return acceptsOthers;
  }

  private static boolean isBoundary(char c) {
    return c == '.' || c == '$';
  }
}
