package io.gmp.docs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Every test that docs/guarantees.md names, as {@code Class} or {@code Class.member}, exists. */
class GuaranteesTest {
  private static final Pattern NAME =
      Pattern.compile("`([A-Z]\\w*(?:Test|Stress))(?:[.#](\\w+))?`");

  @Test
  void everyNamedTestExists() throws IOException {
    String page = Files.readString(Path.of("../guarantees.md"));
    assertTrue(NAME.matcher(page).find(), "The page names no test");
    assertEquals(List.of(), missingTests(page));
  }

  @Test
  void findsMissingClassesAndMembers() throws IOException {
    String page =
        """
        `GuaranteesTest`, `GuaranteesTest.everyNamedTestExists`, `GuaranteesTest.everyNamed`,
        `RunQueueStress.GetAgainstSteal`, `RunQueueStress.Gone`, `GoneTest`
        """;
    assertEquals(
        List.of("`GuaranteesTest.everyNamed`", "`RunQueueStress.Gone`", "`GoneTest`"),
        missingTests(page));
  }

  private static List<String> missingTests(String page) throws IOException {
    List<Path> files = JavaBlocksTest.testSources();
    var missing = new ArrayList<String>();
    for (MatchResult name : NAME.matcher(page).results().toList()) {
      if (!exists(name.group(1), name.group(2), files)) {
        missing.add(name.group());
      }
    }
    return missing;
  }

  private static boolean exists(String type, String member, List<Path> files) throws IOException {
    var declaration =
        Pattern.compile("\\b(void|class) " + (member == null ? type : member) + "\\b");
    for (Path file : files) {
      if (file.endsWith(type + ".java") && declaration.matcher(Files.readString(file)).find()) {
        return true;
      }
    }
    return false;
  }
}
