package io.gmp.internal.sched;

import static java.nio.file.StandardOpenOption.WRITE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Scheduler;
import io.gmp.testing.ChildProgram;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** An open scheduler gives back the threads, the heap and the native memory that a burst took. */
@EnabledOnOs(OS.LINUX)
final class AfterABurstTest {
  @Test
  void theProcessIsBackNearItsStartWithinFiveSeconds() throws Exception {
    assertComesBack("-Dburst.bufferMegabytes=0");
  }

  /** They are freed in any case, but glibc may keep their pages for later allocations. */
  @Test
  void theJdksNativeBuffersLeaveTheProcessOnceItsNativeHeapIsTrimmed() throws Exception {
    assertComesBack("-Dburst.bufferMegabytes=2", "-XX:TrimNativeHeapInterval=1000");
  }

  /** The heap is resident from the start, so resident memory shows only what lies outside it. */
  private static void assertComesBack(String... flags) throws Exception {
    List<String> all = new ArrayList<>(List.of("-Xms128m", "-Xmx128m", "-XX:+AlwaysPreTouch"));
    all.addAll(List.of(flags));
    assertEquals(
        ChildProgram.Result.success("back"),
        ChildProgram.run(Burst.class, all.toArray(String[]::new)));
  }

  private record Use(int threads, long heapMegabytes, long residentMegabytes) {
    static Use now() throws IOException {
      System.gc();
      String resident =
          Files.readAllLines(Path.of("/proc/self/status")).stream()
              .filter(line -> line.startsWith("RssAnon:"))
              .findFirst()
              .orElseThrow();
      return new Use(
          ManagementFactory.getThreadMXBean().getThreadCount(),
          ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() >> 20,
          Long.parseLong(resident.replaceAll("\\D", "")) >> 10);
    }

    Use minus(Use start) {
      return new Use(
          threads - start.threads,
          heapMegabytes - start.heapMegabytes,
          residentMegabytes - start.residentMegabytes);
    }

    boolean isSmall() {
      return threads <= 4 && heapMegabytes <= 4 && residentMegabytes <= 32;
    }
  }

  /**
   * Each blocked thread overflows its stack and may get a native buffer from the JDK. Each parked
   * goroutine has a stack that is small enough to be kept for reuse.
   */
  static final class Burst {
    private static final int BLOCKED = 48;
    private static final int PARKED = 5_000;
    private static final byte[] WRITTEN =
        new byte[Integer.getInteger("burst.bufferMegabytes") << 20];

    private Burst() {}

    public static void main(String[] args) throws Exception {
      Scheduler scheduler = Scheduler.builder().maxProcs(2).maxStack(2 << 20).build();
      scheduler.run(Go::gosched);
      Use start = Use.now();
      CountDownLatch arrived = new CountDownLatch(BLOCKED + PARKED);
      CountDownLatch release = new CountDownLatch(1);
      Body wait =
          () -> {
            arrived.countDown();
            release.await();
          };
      for (int i = 0; i < PARKED; i++) {
        scheduler.spawn(() -> atDepth(100, wait));
      }
      for (int i = 0; i < BLOCKED; i++) {
        scheduler.spawn(() -> Ms.pinned(() -> useNativeMemoryThen(wait)));
      }
      arrived.await();
      Use peak = Use.now().minus(start);
      assertTrue(
          peak.threads >= 40 && peak.heapMegabytes >= 16 && peak.residentMegabytes >= 80,
          "the burst took only " + peak);

      release.countDown();
      Rest.await(scheduler);
      long deadline = Clock.after(Duration.ofSeconds(5));
      for (Use left = peak; !left.isSmall(); left = Use.now().minus(start)) {
        assertTrue(Clock.now() < deadline, left + " are left of " + peak);
        Thread.sleep(250);
      }
      System.out.println("back");
    }

    private static void useNativeMemoryThen(Body wait) throws Exception {
      assertThrows(StackOverflowError.class, () -> atDepth(Integer.MAX_VALUE, wait));
      try (FileChannel nowhere = FileChannel.open(Path.of("/dev/null"), WRITE)) {
        assertEquals(WRITTEN.length, nowhere.write(ByteBuffer.wrap(WRITTEN)));
      }
      wait.execute();
    }

    private static void atDepth(int depth, Body body) throws Exception {
      if (depth == 0) {
        body.execute();
      } else {
        atDepth(depth - 1, body);
      }
    }
  }
}
