package io.gmp.internal.weave;

import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The text after {@code -javaagent:gmp-core.jar=}: options, which start with two dashes, and a
 * {@link PackageFilter} list, in any order.
 *
 * @param options those given, in lower case
 * @param packages what to weave; null for nothing, which options without a list mean
 */
record AgentArguments(Set<String> options, @Nullable PackageFilter packages) {
  private static final Pattern WORD = Pattern.compile("[^" + PackageFilter.SEPARATOR_CHARS + "]+");

  /**
   * Reads the arguments. None at all mean that everything is woven.
   *
   * @param known the options that exist
   * @throws IllegalArgumentException naming the word that is wrong
   */
  static AgentArguments parse(@Nullable String text, Set<String> known) {
    var options = new HashSet<String>();
    var list = new StringBuilder();
    Matcher words = WORD.matcher(text == null ? "" : text);
    while (words.find()) {
      String word = words.group().toLowerCase(Locale.ROOT);
      if (known.contains(word)) {
        options.add(word);
        words.appendReplacement(list, "");
      } else if (word.startsWith("--")) {
        throw new IllegalArgumentException("unknown option " + words.group());
      } else if (known.contains("-" + word) || known.contains("--" + word)) {
        // Read as a package, the misspelt option would be ignored in silence.
        throw new IllegalArgumentException("the option " + words.group() + " needs two dashes");
      }
    }
    words.appendTail(list);
    boolean weaves = options.isEmpty() || WORD.matcher(list).find();
    return new AgentArguments(
        Set.copyOf(options), weaves ? PackageFilter.parse(list.toString()) : null);
  }
}
