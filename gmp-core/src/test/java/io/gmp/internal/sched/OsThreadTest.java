package io.gmp.internal.sched;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Scheduler;
import io.gmp.Schedulers;
import io.gmp.internal.jdk.OsThread;
import io.gmp.testing.Await;
import io.gmp.testing.Hogs;
import io.gmp.testing.Libc;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.zip.Deflater;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Telling a blocked thread from one that the OS has merely descheduled. */
@EnabledOnOs(OS.LINUX)
final class OsThreadTest {
  private final OsThread os = new OsThread();

  @Test
  void theStatLineGivesTheStateAndTheCpuTime(@TempDir Path directory) throws Exception {
    Path stat = directory.resolve("stat");
    Files.writeString(stat, "7 (a) R (b) R 1 7 7 0 -1 4194368 12 0 0 0 31 4 900 900 20 0");
    assertFalse(os.looksBlocked(Thread.currentThread(), stat.toString()));
    assertEquals(350_000_000, os.cpuNanos());
  }

  @Test
  void withoutAStatFileNativeCodeThatComputesIsNotBlocked() throws Exception {
    byte[] noise = new byte[4 << 20];
    new SplittableRandom(1).nextBytes(noise);
    try (Hogs hogs = new Hogs()) {
      Runnable deflate =
          () -> {
            Deflater deflater = new Deflater();
            deflater.setInput(noise);
            deflater.deflate(ByteBuffer.allocateDirect(noise.length));
            deflater.end();
          };
      Thread thread = Thread.ofPlatform().start(() -> hogs.repeat(deflate));
      hogs.awaitStarted(1);
      for (int look = 0; look < 20; look++) {
        long before = ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.threadId());
        Await.until(
            () -> ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.threadId()) > before);
        assertFalse(os.looksBlocked(thread, null));
      }
    }
  }

  @Test
  void bothProbesSeeANativeCallAndNeitherAComputation() throws Exception {
    MemorySegment semaphore = Libc.semaphore();
    CompletableFuture<M> carrier = new CompletableFuture<>();
    // The name ends up in the stat line, ahead of the state.
    try (Scheduler scheduler = Schedulers.cooperative().name(") S (").build();
        Hogs hogs = new Hogs()) {
      scheduler.spawn(
          () -> {
            carrier.complete(M.current());
            Libc.acquire(semaphore);
            hogs.spin();
          });
      M m = carrier.get();
      try {
        Await.until(() -> os.looksBlocked(m, m.statPath));
        m.statPath = null; // As on a system without /proc.
        Await.until(() -> os.looksBlocked(m, m.statPath));
      } finally {
        Libc.release(semaphore);
      }
      hogs.awaitStarted(1);
      assertFalse(os.looksBlocked(m, m.statPath));
      assertFalse(os.looksBlocked(m, m.statPath));
    }
  }

  @Test
  void aComputingThreadIsNotAsleepWhateverItIsCalled() throws Exception {
    try (Scheduler scheduler = Schedulers.cooperative().name(") S (").build();
        Hogs hogs = new Hogs()) {
      scheduler.spawn(hogs::spin);
      hogs.awaitStarted(1);
      List<M> ms = Ms.of(Schedulers.engine(scheduler));
      Await.until(() -> ms.stream().anyMatch(m -> !os.looksBlocked(m, m.statPath)));
    }
  }

  @Test
  void otherProcessesThatOverloadTheCpusBreedNoThreads() throws Exception {
    List<Process> rivals = new ArrayList<>();
    try (Scheduler cooperative = Schedulers.cooperative().maxProcs(2).build();
        Scheduler usual = Scheduler.builder().maxProcs(2).build();
        Hogs hogs = new Hogs()) {
      int cpus = Runtime.getRuntime().availableProcessors();
      for (int i = 0; i < Math.min(2 * cpus, 32); i++) {
        // Ends by itself, should this JVM die.
        rivals.add(new ProcessBuilder("timeout", "10", "sh", "-c", "while :; do :; done").start());
      }
      for (int i = 0; i < 100; i++) {
        cooperative.spawn(hogs::spin); // Each P taken by mistake would keep a thread for good.
        usual.spawn(() -> hogs.repeat(Go::gosched));
      }
      Thread.sleep(1_000);
      assertTrue(rivals.stream().allMatch(Process::isAlive));
      for (Scheduler scheduler : List.of(cooperative, usual)) {
        int threads = Ms.of(Schedulers.engine(scheduler)).size();
        assertTrue(threads < 10, scheduler + " has " + threads + " threads");
      }
    } finally {
      rivals.forEach(Process::destroy);
    }
  }
}
