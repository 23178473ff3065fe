package io.gmp.diag;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.chan.Chan;
import io.gmp.testing.Await;
import io.gmp.testing.ChildProgram;
import io.gmp.testing.Hogs;
import io.gmp.testing.Logged;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FlightEventsTest {
  /** Takes the one P from a goroutine that blocks and from a hog, and then runs out of threads. */
  private static void loseThePThreeTimes(Scheduler scheduler, Runnable atTheCap) {
    try (Hogs hogs = new Hogs()) {
      Goroutine locked =
          scheduler.spawn(
              "locked",
              () -> {
                Go.lockOSThread();
                Chan.unbuffered().receive();
              });
      Await.parked(locked);
      for (int i = 0; i < 3; i++) {
        scheduler.spawn("hog", hogs::spin);
      }
      hogs.awaitStarted(2);
      atTheCap.run();
    }
  }

  @Test
  void anyRecordingGetsHandOffsOverrunsAndTheThreadCap(@TempDir Path directory) throws Exception {
    Path file = directory.resolve("events.jfr");
    try (Recording recording = new Recording();
        Logged logged = new Logged()) {
      recording.start();
      try (Scheduler scheduler =
          Scheduler.builder().name("recorded").maxProcs(1).maxThreads(3).build()) {
        loseThePThreeTimes(scheduler, () -> Await.until(() -> !logged.records().isEmpty()));
      }
      recording.dump(file);
    }
    List<RecordedEvent> events = RecordingFile.readAllEvents(file);
    RecordedEvent handOff = first(events, "io.gmp.HandOff");
    assertEquals(
        List.of(1L, "locked", 0, true, "recorded-m0"),
        List.of(
            handOff.getLong("goroutine"),
            handOff.getString("goroutineName"),
            handOff.getInt("proc"),
            handOff.getBoolean("announced"),
            handOff.getThread("carrier").getJavaName()));
    assertEquals("hog", first(events, "io.gmp.Overrun").getString("goroutineName"));
    RecordedEvent cap = first(events, "io.gmp.ThreadCap");
    assertEquals(List.of(3, 3), List.of(cap.getInt("threads"), cap.getInt("maxThreads")));
  }

  private static RecordedEvent first(List<RecordedEvent> events, String type) {
    return events.stream()
        .filter(event -> event.getEventType().getName().equals(type))
        .filter(event -> event.getString("scheduler").equals("recorded"))
        .min(Comparator.comparing(RecordedEvent::getStartTime))
        .orElseThrow();
  }

  @Test
  void allElseWorksWithoutJfrManagementOrTheHttpServer() throws Exception {
    assertEquals(
        ChildProgram.Result.success("1 leaked, true, true, true"),
        ChildProgram.run(Bare.class, "--limit-modules=java.base,jdk.unsupported"));
  }

  @Test
  void theToolsThatNeedAModuleNameIt() throws Exception {
    assertEquals(
        ChildProgram.Result.success("jdk.httpserver jdk.jfr"),
        ChildProgram.run(Needy.class, "--limit-modules=java.base,jdk.unsupported"));
  }

  static final class Needy {
    public static void main(String[] args) throws Exception {
      Scheduler scheduler = Go.scheduler();
      System.out.println(
          missed(() -> DebugServer.start(scheduler, 0))
              + " "
              + missed(() -> Diagnostics.of(scheduler).cpuProfile()));
    }

    private static String missed(Callable<?> tool) throws Exception {
      try {
        return "started " + tool.call();
      } catch (IllegalStateException e) {
        return e.getMessage().replaceFirst(".* needs the module (\\S+): .*", "$1");
      }
    }
  }

  static final class Bare {
    public static void main(String[] args) throws Exception {
      Path file = Files.createTempFile("gmp", ".json");
      try (Scheduler scheduler = Scheduler.builder().maxProcs(1).build()) {
        Diagnostics diagnostics = Diagnostics.of(scheduler);
        try (var unused = diagnostics.trace(file);
            Profile profile = diagnostics.blockProfile()) {
          loseThePThreeTimes(scheduler, () -> {});
          scheduler.run(() -> Chan.unbuffered().tryReceive(Duration.ofMillis(50)));
          scheduler.spawn(() -> Chan.unbuffered().receive());
          Await.until(() -> !diagnostics.leaks().isEmpty());
          System.out.printf(
              "%d leaked, %b, %b, ",
              diagnostics.stats().leaked(),
              diagnostics.dump().contains("locked to thread"),
              profile.text().startsWith("block profile"));
        }
        System.out.println(Files.readString(file).contains("hand-off"));
      } finally {
        Files.delete(file);
      }
    }
  }
}
