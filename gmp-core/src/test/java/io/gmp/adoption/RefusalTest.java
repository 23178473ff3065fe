package io.gmp.adoption;

import static io.gmp.adoption.Adopting.onVirtualThread;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Scheduler;
import io.gmp.testing.Await;
import io.gmp.testing.ChildProgram;
import io.gmp.testing.GmpCopy;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Adoption either holds for every later thread, or throws and changes nothing. */
final class RefusalTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "aThreadHasRun      | the JDK's scheduler has already run some       | false",
        "aThreadStillRuns   | the JDK's scheduler has already run some       | false",
        "manyWereCreated    | too many threads have been created already     | false",
        "anotherCopyAdopted | already been adopted, by another copy of gmp   | false",
        "theJdkDiffers      | gmp cannot adopt virtual threads on this JDK   | false",
        "onlyGmpHasRun      | adopted                                        | true",
        "calledInAGoroutine | adopted                                        | true",
      })
  void theOutcomeFollowsWhatCameBefore(String before, String message, boolean adopted)
      throws Exception {
    ChildProgram.Result result = ChildProgram.run(Program.class, "-Dbefore=" + before);
    assertEquals("", result.err());
    assertTrue(result.out().contains(message), result.out());
    assertTrue(result.out().endsWith("goroutine: " + adopted), result.out());
  }

  /** Tries to adopt, and reports on that and on the next virtual thread. */
  public static final class Attempt implements Callable<String> {
    @Override
    public String call() throws Exception {
      String outcome = "adopted";
      try {
        Go.adoptVirtualThreads();
      } catch (IllegalStateException e) {
        outcome = e.getMessage();
      }
      return outcome + "; goroutine: " + onVirtualThread(Adopting::isGoroutine);
    }
  }

  static final class Program {
    public static void main(String[] args) throws Exception {
      System.out.println(prepare(System.getProperty("before")).call());
    }

    private static Callable<String> prepare(String before) throws Exception {
      switch (before) {
        case "aThreadHasRun" -> Thread.startVirtualThread(() -> {}).join();
        case "aThreadStillRuns" -> {
          startTheJdksPollers();
          Thread.startVirtualThread(LockSupport::park);
        }
        case "manyWereCreated" -> {
          for (int i = 0; i < 300; i++) {
            Go.scheduler().threadFactory().newThread(() -> {}).start();
          }
        }
        case "anotherCopyAdopted" ->
            assertEquals(
                "adopted; goroutine: true",
                new GmpCopy().<Callable<String>>create(Attempt.class).call());
        case "theJdkDiffers" -> {
          return GmpCopy.misspelling("IMPL_LOOKUP", "IMPL_LOOKUZ")
              .<Callable<String>>create(Attempt.class);
        }
        case "onlyGmpHasRun" -> startTheJdksPollers();
        case "calledInAGoroutine" -> {
          return () -> Go.scheduler().call(new Attempt());
        }
        default -> throw new AssertionError(before);
      }
      return new Attempt();
    }

    private static void startTheJdksPollers() throws Exception {
      try (Scheduler scheduler = Scheduler.builder().build();
          ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
        var accepting = scheduler.spawn(() -> server.accept());
        Await.parked(accepting);
        accepting.cancel();
        accepting.join();
      }
    }
  }
}
