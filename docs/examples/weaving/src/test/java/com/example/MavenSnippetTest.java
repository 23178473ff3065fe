package com.example;

import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Goroutine;
import io.gmp.Scheduler;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class MavenSnippetTest {
  @Test
  void theLoopThatMavenWoveSharesItsOnlyP() throws Exception {
    var spinner = new Spinner();
    try (var scheduler = Scheduler.builder().maxProcs(1).maxOverrun(0).build()) {
      Goroutine hog = scheduler.spawn(spinner::spin);
      scheduler.spawn(spinner::stopOnceStarted);

      boolean stopped = hog.join(Duration.ofMinutes(1));
      spinner.stopOnceStarted();
      assertTrue(stopped, "the loop was never preempted");
    }
  }

  @Test
  void theManualShowsThisPom() throws Exception {
    String manual = Files.readString(Path.of("../../weaving.md"));
    Matcher snippet = Pattern.compile("(?s)```xml(.*?)```").matcher(manual);

    assertTrue(snippet.find());
    assertTrue(squeeze(Files.readString(Path.of("pom.xml"))).contains(squeeze(snippet.group(1))));
  }

  private static String squeeze(String xml) {
    return xml.replaceAll("\\s+", "");
  }
}
