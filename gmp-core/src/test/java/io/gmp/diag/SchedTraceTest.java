package io.gmp.diag;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertLinesMatch;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.chan.Chan;
import io.gmp.testing.Await;
import io.gmp.testing.ChildProgram;
import io.gmp.testing.Hogs;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SchedTraceTest {
  private static final String HEAD =
      "SCHED \\d+ms: gomaxprocs=%d idleprocs=%s threads=\\d+ spinningthreads=\\d+ needspinning=0"
          + " idlethreads=\\d+ runqueue=%s ";

  @Test
  void theSummaryCountsTheGlobalQueueAndEachRingWithoutRunnext() {
    try (Scheduler scheduler = Scheduler.builder().maxProcs(1).timeSlice(Duration.ZERO).build();
        Hogs hogs = new Hogs()) {
      scheduler.spawn(
          () -> {
            for (int i = 0; i < 4; i++) {
              Go.spawn(() -> {});
            }
            hogs.spin();
          });
      hogs.awaitStarted(1);
      scheduler.spawn(() -> {});
      scheduler.spawn(() -> {});
      assertLinesMatch(
          List.of(HEAD.formatted(1, "0", "2") + "\\[ 3 ] schedticks=\\[ \\d+ ]"),
          List.of(Diagnostics.of(scheduler).schedTrace()));
    }
  }

  @Test
  void theDetailHasALineForEachPThenMThenG() {
    try (Scheduler scheduler = Scheduler.builder().maxProcs(1).timeSlice(Duration.ZERO).build();
        Hogs hogs = new Hogs()) {
      Goroutine sleeper = scheduler.spawn(() -> Go.sleep(Duration.ofDays(1)));
      Await.parked(sleeper);
      scheduler.spawn(hogs::spin);
      hogs.awaitStarted(1);
      scheduler.spawn(() -> {});
      assertLinesMatch(
          List.of(
              HEAD.formatted(1, "0", "1")
                  + "gcwaiting=false nmidlelocked=0 stopwait=0 sysmonwait=false",
              "  P0: status=1 schedtick=\\d+ syscalltick=\\d+ m=\\d+ runqsize=0 gfreecnt=0 timerslen=1",
              "  M\\d+: p=0 curg=2 mallocing=0 throwing=0 preemptoff= locks=0 dying=0"
                  + " spinning=false blocked=false lockedg=nil",
              "  G1: status=4(sleep) m=nil lockedm=nil",
              "  G2: status=2\\(\\) m=\\d+ lockedm=nil",
              "  G3: status=1() m=nil lockedm=nil"),
          Diagnostics.of(scheduler)
              .schedDetail()
              .lines()
              .filter(line -> !line.contains(": p=nil curg=nil"))
              .toList());
    }
  }

  @Test
  void godebugPrintsItRegularlyAndKeepsNoJvmAlive() throws Exception {
    var result =
        ChildProgram.run(
            Traced.class, Map.of("GODEBUG", "gctrace=1, schedtrace=10", "GOMAXPROCS", "3"));
    assertEquals(0, result.status(), result.err());
    String line = HEAD.formatted(3, "\\d", "\\d") + "\\[( \\d){3} ] schedticks=\\[( \\d+){3} ]";
    assertTrue(result.out().matches(line + " " + line), result.out());
  }

  @Test
  void thePropertyAddsToGodebug() throws Exception {
    var result =
        ChildProgram.run(
            Traced.class, Map.of("GODEBUG", "schedtrace=10"), "-Dgmp.debug=scheddetail=1");
    assertTrue(result.out().matches("SCHED .* sysmonwait=false   P0: status=.*"), result.out());
  }

  /** Prints the first two lines that go to stderr. */
  static final class Traced {
    public static void main(String[] args) {
      ByteArrayOutputStream err = new ByteArrayOutputStream();
      System.setErr(new PrintStream(err, true, StandardCharsets.UTF_8));
      Go.spawn(() -> Chan.unbuffered().receive());
      Await.until(() -> err.toString(StandardCharsets.UTF_8).lines().count() > 2);
      err.toString(StandardCharsets.UTF_8).lines().limit(2).forEach(System.out::println);
    }
  }
}
