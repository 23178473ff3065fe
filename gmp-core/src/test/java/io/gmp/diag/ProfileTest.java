package io.gmp.diag;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.chan.Chan;
import io.gmp.sync.Mutex;
import io.gmp.testing.Await;
import io.gmp.testing.Hogs;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import jdk.jfr.FlightRecorder;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProfileTest {
  private static final String HERE = ProfileTest.class.getName();

  private final Scheduler scheduler = Scheduler.builder().maxProcs(1).build();
  private final Diagnostics diagnostics = Diagnostics.of(scheduler);

  @TempDir Path directory;

  @BeforeAll
  static void buildPprof() throws Exception {
    GoToolPprof.build();
  }

  @AfterEach
  void close() {
    scheduler.close();
  }

  private static void consume(Chan<Integer> chan) throws InterruptedException {
    chan.receive();
  }

  /** Makes a goroutine wait on a channel once, for at least that long. */
  private void blockOnce(long millis) throws InterruptedException {
    Chan<Integer> chan = Chan.unbuffered();
    Goroutine consumer = scheduler.spawn(() -> consume(chan));
    awaitUnmounted(consumer);
    Thread.sleep(millis);
    chan.send(1);
    consumer.join();
  }

  private void awaitUnmounted(Goroutine goroutine) {
    Await.parked(goroutine);
    Await.until(() -> diagnostics.stats().idleProcs() == 1);
  }

  private static void release(Mutex mutex) {
    mutex.unlock();
  }

  /** Makes a goroutine wait for a mutex once, for at least that long. */
  private void contendOnce(long millis) throws InterruptedException {
    Mutex mutex = new Mutex();
    mutex.lockInterruptibly();
    Goroutine contender = scheduler.spawn(mutex::lock);
    awaitUnmounted(contender);
    Thread.sleep(millis);
    release(mutex);
    contender.join();
  }

  private static double number(String text, String pattern) {
    Matcher match = Pattern.compile(pattern).matcher(text);
    assertTrue(match.find(), text);
    return Double.parseDouble(match.group(1));
  }

  private static double count(Profile profile) {
    return number(profile.text(), "^\\w+ profile: total (\\d+)");
  }

  @Test
  void aBlockProfileChargesTheWaiterAndOnlyWhileItIsOpen() throws InterruptedException {
    blockOnce(0);
    Profile profile = diagnostics.blockProfile();
    long began = System.nanoTime();
    blockOnce(20);
    blockOnce(20);
    scheduler.run(() -> Go.sleep(Duration.ofMillis(1)));
    double elapsed = (System.nanoTime() - began) / 1e6;
    assertEquals(2, count(profile));
    profile.close();
    String text = profile.text();
    double millis = number(text, "\n2 contentions, ([\\d.]+) ms \\[chan receive]\n");
    assertTrue(millis >= 40 && millis <= elapsed, text);
    assertTrue(text.matches("(?s).*]\n#\tio.gmp.chan.Chan.receive\t.*#\t" + HERE + ".consume\t.*"));
    blockOnce(0);
    profile.close();
    assertEquals(text, profile.text());
  }

  @Test
  void aMutexProfileChargesTheUnlockerAndEachOfTwoSeesAll() throws InterruptedException {
    try (Profile first = diagnostics.mutexProfile();
        Profile second = diagnostics.mutexProfile()) {
      contendOnce(20);
      blockOnce(0);
      for (Profile profile : List.of(first, second)) {
        String text = profile.text();
        assertTrue(number(text, "^mutex profile: total 1 contentions, ([\\d.]+) ms") >= 20, text);
        assertTrue(
            text.matches("(?s).*]\n#\tio.gmp.sync.Mutex.unlock\t[^#]*#\t" + HERE + ".release\t.*"),
            text);
      }
    }
  }

  @Test
  void sampledProfilesAreScaledBackUp() throws InterruptedException {
    try (Profile all = diagnostics.blockProfile();
        Profile some = diagnostics.blockProfile(Duration.ofNanos(20_000));
        Profile allLocks = diagnostics.mutexProfile();
        Profile someLocks = diagnostics.mutexProfile(10)) {
      Mutex mutex = new Mutex();
      scheduler.run(
          () -> {
            for (int i = 0; i < 5_000; i++) {
              mutex.lockInterruptibly();
              Goroutine contender = Go.spawn(mutex::lock);
              Go.gosched();
              mutex.unlock();
              contender.join();
              mutex.unlock();
            }
          });
      // Each bound is more than five standard deviations.
      assertEquals(1, count(some) / count(all), 0.4);
      assertEquals(1, count(someLocks) / count(allLocks), 0.25);
      assertEquals(0, count(someLocks) % 10);
    }
  }

  @Test
  void aRateThatMeansNothingIsRefused() {
    assertThrows(IllegalArgumentException.class, () -> diagnostics.blockProfile(Duration.ZERO));
    assertThrows(IllegalArgumentException.class, () -> diagnostics.mutexProfile(0));
    assertThrows(IllegalArgumentException.class, () -> diagnostics.cpuProfile(Duration.ZERO));
  }

  private Profile threeConsumersAndANamedOne() {
    Chan<Integer> chan = Chan.unbuffered();
    for (int i = 0; i < 3; i++) {
      awaitUnmounted(scheduler.spawn(() -> consume(chan)));
    }
    awaitUnmounted(scheduler.spawn("named", () -> Go.sleep(Duration.ofDays(1))));
    return diagnostics.goroutineProfile();
  }

  @Test
  void aGoroutineProfileCountsByStack() {
    String text = threeConsumersAndANamedOne().text();
    assertTrue(text.startsWith("goroutine profile: total 4\n\n3 [chan receive]\n#\t"), text);
    assertTrue(text.contains("\n\n1 [sleep]\n#\tio.gmp.Go.sleep\tGo.java:"), text);
  }

  private static void burn(Hogs hogs, AtomicLong result) {
    for (long x = 1; !hogs.stopped(); result.set(x)) {
      for (int i = 0; i < 10_000; i++) {
        x = x * 6364136223846793005L + 1;
      }
    }
  }

  private Profile profileOfAHog() {
    try (Hogs hogs = new Hogs();
        Profile profile = diagnostics.cpuProfile(Duration.ofMillis(2))) {
      scheduler.spawn(() -> burn(hogs, new AtomicLong()));
      Await.until(() -> profile.text().contains("#\t" + HERE + ".burn\t"));
      return profile;
    }
  }

  @Test
  void aCpuProfileFindsTheHogAndLeavesNoRecordingBehind() {
    String text = profileOfAHog().text();
    double samples = number(text, "^cpu profile: total (\\d+) samples");
    assertEquals(2 * samples, number(text, "samples, ([\\d.]+) ms"));
    assertTrue(text.contains(HERE + ".burn"), text);
    assertEquals(List.of(), FlightRecorder.getFlightRecorder().getRecordings());
  }

  @Test
  void goToolPprofOpensEveryKind() throws Exception {
    try (Profile blocks = diagnostics.blockProfile();
        Profile locks = diagnostics.mutexProfile()) {
      assertTrue(pprof(locks, "-raw").contains("contentions/count delay/nanoseconds"));
      blockOnce(20);
      String blocked = pprof(blocks, "-top", "-lines", "-unit=ms");
      assertTrue(number(blocked, "(?s)Type: delay.* of ([\\d.]+)ms total") >= 20, blocked);
      assertTrue(
          blocked.matches("(?s).* 100% +" + HERE + ".consume ProfileTest.java:\\d+\n.*"), blocked);
      contendOnce(1);
      String locked = pprof(locks, "-top", "-sample_index=contentions");
      assertTrue(locked.matches("(?s).* 1 +100% +" + HERE + ".release\n.*"), locked);
    }
    String goroutines = pprof(threeConsumersAndANamedOne(), "-top", "-tagfocus=state=chan");
    assertTrue(goroutines.matches("(?s).* 3 +75.00% +" + HERE + ".consume\n.*"), goroutines);
    assertFalse(goroutines.contains("Go.sleep"), goroutines);
    String cpu = pprof(profileOfAHog(), "-top", "-nodefraction=0");
    assertTrue(cpu.matches("(?s).*Type: cpu.*" + HERE + ".burn\n.*"), cpu);
  }

  @Test
  void goToolPprofFocusesOnALabel() throws Exception {
    Chan<Integer> chan = Chan.unbuffered();
    try (Hogs hogs = new Hogs();
        Profile blocks = diagnostics.blockProfile();
        Profile cpu = diagnostics.cpuProfile(Duration.ofMillis(2))) {
      awaitUnmounted(Go.withLabel("tenant", "acme", () -> scheduler.spawn(() -> consume(chan))));
      awaitUnmounted(scheduler.spawn(() -> consume(chan)));
      Profile goroutines = diagnostics.goroutineProfile();
      chan.send(1);
      chan.send(2);
      Await.until(() -> scheduler.numGoroutine() == 0);
      Go.withLabel("tenant", "acme", () -> scheduler.spawn(() -> burn(hogs, new AtomicLong())));
      Await.until(() -> cpu.text().contains("#\t" + HERE + ".burn\t"));
      hogs.stop();
      for (Profile profile : List.of(goroutines, blocks)) {
        String top = pprof(profile, "-top", "-sample_index=0", "-tagfocus=tenant=acme");
        assertTrue(top.matches("(?s).* 1 +50.00% +" + HERE + ".consume\n.*"), top);
      }
      assertTrue(pprof(cpu, "-traces", "-tagfocus=tenant=acme").contains(".burn"));
      assertFalse(pprof(cpu, "-traces", "-tagignore=tenant=acme").contains(".burn"));
    }
  }

  private String pprof(Profile profile, String... options) throws Exception {
    Path file = directory.resolve("profile.pb.gz");
    profile.writePprof(file);
    return new GoToolPprof(directory).report(file.toString(), options);
  }
}
