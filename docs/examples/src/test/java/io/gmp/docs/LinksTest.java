package io.gmp.docs;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Every relative link in the README and the docs leads to a file, and to a heading if it names one.
 */
class LinksTest {
  private static final Pattern CODE_BLOCK = Pattern.compile("(?ms)^ *```.*?^ *```");
  private static final Pattern CODE_SPAN = Pattern.compile("`[^`]*`");
  private static final Pattern TARGET =
      Pattern.compile("(?:]\\(|\\b(?:href|src)=\"|(?m:^)\\[[^]]+]: +)([^)\"\\s]+)");
  private static final Pattern ABSOLUTE = Pattern.compile("[a-z]+:.*");
  private static final Pattern HEADING = Pattern.compile("(?m)^#+ +(.*)$");

  @Test
  void everyLinkLeadsSomewhere() throws IOException {
    var broken = new ArrayList<String>();
    for (Path page : JavaBlocksTest.pages()) {
      brokenLinks(page).forEach(link -> broken.add(page.getFileName() + " -> " + link));
    }
    assertEquals("", String.join("\n", broken), "Broken links");
  }

  @Test
  void findsMissingFilesAndHeadingsButIgnoresCode(@TempDir Path directory) throws IOException {
    Files.writeString(directory.resolve("other.md"), "## `Go.main`, again\n## Twice\n## Twice\n");
    String text =
        """
        # Top
        [a](#top) [b](other.md#gomain-again) [c](other.md#twice-1) [d](https://example.com/x)
        [e](gone.md) [f](other.md#top) [over two
        lines](#comment) <img src="gone.png"> `all[0](code)`
        [g]: lost.md
        ```sh
        # comment
        all[0](code)
        ```
        """;
    assertEquals(
        List.of("gone.md", "other.md#top", "#comment", "gone.png", "lost.md"),
        brokenLinks(Files.writeString(directory.resolve("page.md"), text)));
  }

  private static List<String> brokenLinks(Path page) throws IOException {
    var broken = new ArrayList<String>();
    for (String link : firstGroups(TARGET, CODE_SPAN.matcher(prose(page)).replaceAll(""))) {
      if (!ABSOLUTE.matcher(link).matches() && !leadsSomewhere(page, link)) {
        broken.add(link);
      }
    }
    return broken;
  }

  private static boolean leadsSomewhere(Path page, String link) throws IOException {
    String[] parts = link.split("#", 2);
    Path file = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
    return parts.length == 1
        ? Files.exists(file)
        : Files.isRegularFile(file) && anchors(file).contains(parts[1]);
  }

  /** Names headings as GitHub does. */
  private static Set<String> anchors(Path page) throws IOException {
    var anchors = new HashSet<String>();
    for (String heading : firstGroups(HEADING, prose(page))) {
      String name =
          heading.toLowerCase(Locale.ROOT).replaceAll("[^\\p{L}\\p{N}_ -]", "").replace(' ', '-');
      String unique = name;
      for (int repeat = 1; !anchors.add(unique); repeat++) {
        unique = name + "-" + repeat;
      }
    }
    return anchors;
  }

  private static String prose(Path page) throws IOException {
    return CODE_BLOCK.matcher(Files.readString(page)).replaceAll("");
  }

  private static List<String> firstGroups(Pattern pattern, String text) {
    return pattern.matcher(text).results().map(match -> match.group(1)).toList();
  }
}
