package io.gmp.internal.inspect.format;

import static java.util.concurrent.TimeUnit.DAYS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.internal.Access;
import io.gmp.internal.inspect.Inspector;
import io.gmp.internal.jdk.VirtualThreads;
import io.gmp.testing.Await;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The work is measured in CPU time, so a busy machine changes none of these figures. */
class CpuRecorderTest {
  private static final String HERE = CpuRecorderTest.class.getName();
  private static final AtomicLong RESULT = new AtomicLong();

  private static void burn(long millis) {
    var threads = ManagementFactory.getThreadMXBean();
    long id = VirtualThreads.currentCarrier().threadId();
    long x = 1;
    for (long end = threads.getThreadCpuTime(id) + millis * 1_000_000;
        threads.getThreadCpuTime(id) < end; ) {
      for (int i = 0; i < 100_000; i++) {
        x = x * x + i;
      }
    }
    RESULT.set(x);
  }

  private static boolean early() {
    burn(100);
    return true;
  }

  private static boolean inner() {
    burn(100);
    return true;
  }

  private static void child() {
    burn(100);
  }

  private static void successor() {
    burn(100);
  }

  private static Recorder start(Scheduler scheduler, String type, int millis) {
    assumeTrue(type.equals(CpuSamples.EXECUTION) || type.equals(CpuRecorder.bestType()));
    Inspector inspector = Inspector.of(Access.get().engineOf(scheduler));
    return new CpuRecorder(inspector, Duration.ofMillis(millis), type);
  }

  private static boolean isIn(Samples.Stack stack, String method) {
    return stack.frames().stream()
        .anyMatch(
            frame -> frame.getClassName().equals(HERE) && frame.getMethodName().equals(method));
  }

  private static Duration processCpu() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
  }

  /** More threads compute than there are CPUs, and another recording samples ten times as often. */
  @ParameterizedTest
  @ValueSource(strings = {CpuSamples.CPU_TIME, CpuSamples.EXECUTION})
  void theTimeIsCpuTimeWhateverElseRecords(String type) throws Exception {
    int hogs = Math.min(4 * Runtime.getRuntime().availableProcessors(), 32);
    try (Scheduler scheduler = Scheduler.builder().maxProcs(hogs).build();
        Recording faster = new Recording()) {
      faster.enable(CpuSamples.EXECUTION).withPeriod(Duration.ofMillis(1));
      faster.enable(CpuRecorder.bestType()).with("throttle", "1ms");
      faster.start();
      Duration before = processCpu();
      Recorder recorder = start(scheduler, type, 10);
      List<Goroutine> all = new ArrayList<>();
      for (int i = 0; i < hogs; i++) {
        all.add(scheduler.spawn(CpuRecorderTest::child));
      }
      for (Goroutine each : all) {
        each.join();
      }
      recorder.stop();
      long used = processCpu().minus(before).toMillis();
      Samples samples = recorder.samples();
      long millis =
          samples.stacks().stream()
                  .filter(stack -> isIn(stack, "child"))
                  .mapToLong(Samples.Stack::nanos)
                  .sum()
              / 1_000_000;
      long most = type.equals(CpuSamples.CPU_TIME) ? 130L * hogs : used;
      assertTrue(millis >= 50L * hogs && millis <= most, millis + " ms for " + hogs + " hogs");
      assertTrue(samples.text().contains(HERE + ".child\tCpuRecorderTest.java:"), samples.text());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {CpuSamples.CPU_TIME, CpuSamples.EXECUTION})
  void eachSampleHasTheLabelsOfItsMoment(String type) throws Exception {
    String odd = "7:\"é\n";
    try (Scheduler scheduler = Scheduler.builder().maxProcs(1).timeSlice(Duration.ZERO).build()) {
      var recording = new CountDownLatch(1);
      Goroutine first =
          Go.withLabel(
              "tenant",
              odd,
              () ->
                  scheduler.spawn(
                      () -> {
                        recording.await();
                        early();
                        Go.withLabel("step", "", CpuRecorderTest::inner);
                        Go.spawn(CpuRecorderTest::child).join();
                      }));
      Await.parked(first);
      Recorder recorder = start(scheduler, type, 2);
      recording.countDown();
      first.join();
      scheduler.run(CpuRecorderTest::successor); // On a thread that had labels.
      recorder.stop();
      Map<String, Set<Map<String, String>>> seen = new HashMap<>();
      for (Samples.Stack stack : recorder.samples().stacks()) {
        for (String method : List.of("early", "inner", "child", "successor")) {
          if (isIn(stack, method)) {
            seen.computeIfAbsent(method, absent -> new HashSet<>()).add(stack.labels().asMap());
          }
        }
      }
      assertEquals(
          Map.of(
              "early", Set.of(Map.of("tenant", odd)),
              "inner", Set.of(Map.of("tenant", odd, "step", "")),
              "child", Set.of(Map.of("tenant", odd)),
              "successor", Set.of(Map.of())),
          seen);
    }
  }

  @Test
  void aSecondProfileDoesNotRelabelTheSamplesOfTheFirst() throws Exception {
    try (Scheduler scheduler = Scheduler.builder().maxProcs(1).timeSlice(Duration.ZERO).build()) {
      Recorder first = start(scheduler, CpuRecorder.bestType(), 2);
      Await.parked(
          scheduler.spawn(
              () -> {
                early();
                Go.withLabel("step", "late", () -> new CountDownLatch(1).await(1, DAYS));
              }));
      start(scheduler, CpuRecorder.bestType(), 2).stop();
      first.stop();
      assertEquals(
          Set.of(Map.of()),
          first.samples().stacks().stream()
              .filter(stack -> isIn(stack, "early"))
              .map(stack -> stack.labels().asMap())
              .collect(Collectors.toSet()));
    }
  }

  /** JFR notes a thread's name once, so the docs give this setting to those who go by names. */
  @Test
  void withFreshThreadsJfrNamesEachGoroutine(@TempDir Path directory) throws Exception {
    Path file = directory.resolve("named.jfr");
    List<String> names = List.of("a", "b", "c", "d");
    try (Scheduler scheduler = Scheduler.builder().maxProcs(1).freshThreads(true).build();
        Recording recording = new Recording()) {
      recording.enable(CpuSamples.EXECUTION).withPeriod(Duration.ofMillis(1));
      recording.start();
      for (String name : names) {
        scheduler.spawn(name, CpuRecorderTest::child).join();
      }
      recording.dump(file);
    }
    Set<String> sampled = new HashSet<>();
    for (RecordedEvent event : RecordingFile.readAllEvents(file)) {
      if (event.getEventType().getName().equals(CpuSamples.EXECUTION)) {
        sampled.add(event.getThread("sampledThread").getJavaName());
      }
    }
    assertTrue(sampled.containsAll(names), sampled::toString);
  }
}
