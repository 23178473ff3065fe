package io.gmp.internal.sched;

import static io.gmp.testing.ChildProgram.Result.success;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Named.named;

import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.Schedulers;
import io.gmp.testing.Await;
import io.gmp.testing.ChildProgram;
import io.gmp.testing.JdkCleaner;
import io.gmp.testing.Libc;
import java.io.FileInputStream;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/**
 * Whoever opens a file takes the monitor of the JDK's cleaner. Were sysmon to queue there behind a
 * goroutine, it would wait for a goroutine that waits for the P that only sysmon can free. The same
 * goes for a new M, whose P nobody can take. A thread's first use of a Path takes it too.
 */
@EnabledOnOs(OS.LINUX)
final class CleanerLockTest {
  @Test
  void neitherSysmonNorANewMQueuesBehindAGoroutineThatOpensAFile() throws Exception {
    assertEquals(success("true true"), ChildProgram.run(Queueing.class, JdkCleaner.flags()));
  }

  static final class Queueing {
    private static final Duration LONG_ENOUGH = Duration.ofSeconds(10);

    private Queueing() {}

    public static void main(String[] args) throws Exception {
      // Loading a class opens a file too, so there is a rehearsal, on threads of its own.
      System.out.println(opensBesideABlockedCall("rehearsal", new Object()));
      System.out.println(opensBesideABlockedCall("real", JdkCleaner.monitor()));
    }

    private static boolean opensBesideABlockedCall(String name, Object monitor)
        throws InterruptedException {
      Scheduler scheduler = Schedulers.cooperative().maxProcs(1).name(name).build();
      Await.startUp();
      Thread sysmon = named(name + "-sysmon");
      MemorySegment semaphore = Libc.semaphore();
      Goroutine opener;
      Goroutine blocked;
      synchronized (monitor) {
        opener = scheduler.spawn(() -> open(monitor)); // Starts the first M.
        Await.parked(opener);
        blocked = scheduler.spawn(() -> Libc.acquire(semaphore));
        Await.until(
            () ->
                blocked.state() == Goroutine.State.SYSCALL
                    || sysmon.getState() == Thread.State.BLOCKED);
      }
      boolean opened = opener.join(LONG_ENOUGH);
      Libc.release(semaphore);
      blocked.join();
      return opened;
    }

    private static void open(Object monitor) throws Exception {
      synchronized (monitor) {
        new FileInputStream("/dev/null").close();
      }
    }

    private static Thread named(String name) {
      return Thread.getAllStackTraces().keySet().stream()
          .filter(thread -> thread.getName().equals(name))
          .findAny()
          .orElseThrow();
    }
  }
}
