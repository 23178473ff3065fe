package io.gmp.internal.weave;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PackageFilterTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''                         | any.Thing           | true
          ' , '                      | Thing               | true
          com.acme                   | com.acme.deep.A     | true
          com.acme                   | com.acmex.A         | false
          com.acme                   | com.A               | false
          -com.acme                  | org.A               | true
          -com.acme                  | com.acme.A          | false
          -com.acme.gen,com.acme     | com.acme.gen.A      | false
          com,-com.acme,com.acme.hot | com.acme.hot.A      | true
          *,-com,com.acme            | org.A               | true
          com.acme.Foo               | com.acme.Foo$Nested | true
          com.acme.Foo               | com.acme.Food       | false
          com.größe                  | com.größe.A         | true
          """)
  void theLongestMatchDecides(String list, String className, boolean expected) {
    assertEquals(expected, PackageFilter.parse(list).accepts(className));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"com..acme", ".com", "-", "com.*.gen", "com.ac*", "include=com", "com-acme", "-*"})
  void aMalformedEntryIsNamed(String entry) {
    var thrown =
        assertThrows(IllegalArgumentException.class, () -> PackageFilter.parse("org," + entry));
    assertTrue(thrown.getMessage().startsWith('"' + entry + '"'), thrown.getMessage());
  }

  @Test
  void aContradictionIsNamed() {
    var thrown = assertThrows(IllegalArgumentException.class, () -> PackageFilter.parse("a.*,!a"));
    assertEquals("\"a\" is both included and excluded", thrown.getMessage());
  }

  @Test
  void everyWayOfTypingAListMeansTheSame() {
    for (int seed = 0; seed < 2_000; seed++) {
      var random = new Random(seed);
      var entries = new LinkedHashMap<String, Boolean>();
      for (int i = random.nextInt(5); i > 0; i--) {
        entries.put(packageName(random), random.nextBoolean());
      }
      var list = new StringBuilder(pick(random, "", " ", "\n  "));
      entries.forEach(
          (name, included) ->
              list.append(included ? pick(random, "", "+") : pick(random, "-", "!", "- "))
                  .append(name.replace(".", pick(random, ".", "/")))
                  .append(pick(random, "", ".", ".*", ".**", "/*"))
                  .append(pick(random, ",", ", ", " , ", ";", ":", " ", ",\r\n\t", "\u00a0")));
      String className = packageName(random) + ".C";

      boolean expected =
          entries.entrySet().stream()
              .filter(entry -> className.startsWith(entry.getKey() + "."))
              .max(Comparator.comparingInt(entry -> entry.getKey().length()))
              .map(Map.Entry::getValue)
              .orElse(!entries.containsValue(true));
      assertEquals(
          expected, PackageFilter.parse(list.toString()).accepts(className), list + className);
    }
  }

  @Test
  void noiseIsReadOrRefusedByName() {
    int refused = 0;
    for (int seed = 0; seed < 5_000; seed++) {
      var random = new Random(seed);
      String noise =
          Stream.generate(
                  () ->
                      pick(
                          random, "a", "b", ".", "*", "-", "!", ",", " ", "/", "$", "\0", "\ud800"))
              .limit(random.nextInt(8))
              .collect(Collectors.joining());
      try {
        PackageFilter.parse(noise);
      } catch (IllegalArgumentException e) {
        assertTrue(e.getMessage().startsWith("\""), e.getMessage());
        refused++;
      }
    }
    assertTrue(refused > 0 && refused < 5_000, refused + " refused");
  }

  private static String packageName(Random random) {
    return Stream.generate(() -> pick(random, "a", "ab", "b"))
        .limit(1 + random.nextInt(3))
        .collect(Collectors.joining("."));
  }

  private static String pick(Random random, String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
