package io.gmp;

import static io.gmp.testing.ChildProgram.Result.success;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gmp.chan.Chan;
import io.gmp.sync.WaitGroup;
import io.gmp.testing.Await;
import io.gmp.testing.ChildProgram;
import io.gmp.testing.Hogs;
import java.io.IOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whole programs: how they end, and what they print. */
final class ProgramTest {
  private static final Duration FOREVER = Duration.ofDays(1);

  @ParameterizedTest
  @ValueSource(
      strings = {
        "-Xshare:auto",
        "--sun-misc-unsafe-memory-access=deny --illegal-native-access=deny",
        // Without jdk.unsupported, only the flags can have let gmp in.
        "--limit-modules=java.base,java.management --add-opens=java.base/java.lang=ALL-UNNAMED"
            + " --add-opens=java.base/jdk.internal.vm=ALL-UNNAMED"
      })
  void aHealthyProgramPrintsNothingAndKeepsNoJvmAlive(String flags) throws Exception {
    assumeTrue(Runtime.version().feature() >= 25 || !flags.contains("=deny"), "a later flag");
    assertEquals(success("1000"), ChildProgram.run(Healthy.class, flags.split(" ", -1)));
  }

  static final class Healthy {
    private Healthy() {}

    public static void main(String[] args) throws Exception {
      AtomicInteger count = new AtomicInteger();
      WaitGroup group = new WaitGroup();
      for (int i = 0; i < 1_000; i++) {
        group.spawn(
            () -> {
              Go.sleep(Duration.ofMillis(1));
              Go.blocking(count::incrementAndGet);
            });
      }
      group.await();
      Go.spawn(() -> Go.sleep(FOREVER));
      Hogs hogs = new Hogs();
      Scheduler unclosed = Scheduler.builder().maxProcs(1).build();
      unclosed.spawn(hogs::spin);
      unclosed.spawn(hogs::spin);
      hogs.awaitStarted(2);
      System.out.println(count);
    }
  }

  @Test
  void aJdkThatKeepsGmpOutGivesAnErrorThatNamesItAndTheFlags() throws Exception {
    ChildProgram.Result result =
        ChildProgram.run(Healthy.class, "--limit-modules=java.base,java.management");
    assertEquals(1, result.status());
    for (String part :
        List.of(Runtime.version().toString(), "java.base/java.lang", "java.base/jdk.internal.vm")) {
      assertTrue(result.err().contains(part), result.err());
    }
  }

  @Test
  void aJvmWithoutContinuationsGivesTheSameErrorWithItsCause() throws Exception {
    String err =
        ChildProgram.run(Healthy.class, "-XX:+UnlockExperimentalVMOptions", "-XX:-VMContinuations")
            .err();
    String first = err.lines().findFirst().orElseThrow();
    assertTrue(first.matches(".*gmp cannot schedule.*does not support continuations.*"), err);
  }

  @Test
  void theJdksSocketPollersSurviveTheSchedulerThatFirstUsedThem() throws Exception {
    assertEquals(success("accepted accepted"), ChildProgram.run(FirstSocket.class));
  }

  @Test
  void theDefaultSchedulerLeavesTheJdksPollersUnstartedUntilTheyAreNeeded() throws Exception {
    assertEquals(success("false accepted true accepted"), ChildProgram.run(NoSocketYet.class));
  }

  static final class NoSocketYet {
    private NoSocketYet() {}

    public static void main(String[] args) throws Exception {
      Go.spawn(() -> {}).join();
      Await.until(() -> hasThread("-sysmon") && !hasThread("-start-up"));
      System.out.println(hasThread("Poller"));
      FirstSocket.parkInAccept(Go::spawn);
      System.out.println(hasThread("Poller"));
      FirstSocket.parkInAccept(Thread::startVirtualThread);
    }

    private static boolean hasThread(String suffix) {
      return Thread.getAllStackTraces().keySet().stream()
          .anyMatch(thread -> thread.getName().endsWith(suffix));
    }
  }

  static final class FirstSocket {
    private FirstSocket() {}

    public static void main(String[] args) throws Exception {
      try (Scheduler scheduler = Scheduler.builder().build()) {
        parkInAccept(scheduler::spawn);
      }
      parkInAccept(Thread::startVirtualThread);
    }

    private static void parkInAccept(Consumer<Runnable> starter) throws Exception {
      try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
          Socket client = new Socket()) {
        CompletableFuture<Thread> acceptor = new CompletableFuture<>();
        FutureTask<Socket> accept =
            new FutureTask<>(
                () -> {
                  acceptor.complete(Thread.currentThread());
                  return server.accept();
                });
        starter.accept(accept);
        Await.until(() -> acceptor.join().getState() == Thread.State.WAITING);
        client.connect(server.getLocalSocketAddress());
        accept.get().close();
        System.out.println("accepted");
      }
    }
  }

  @Test
  void returningFromMainAbandonsTheRestAndEndsFatalPanics() throws Exception {
    ChildProgram.Result result = ChildProgram.run(Returns.class);
    assertEquals("0 main returned survived", result.status() + " " + result.out());
    assertTrue(result.err().contains("panic in goroutine"), result.err());
  }

  static final class Returns {
    private Returns() {}

    public static void main(String[] args) throws Exception {
      Body abandoned =
          () -> {
            try {
              Go.sleep(FOREVER);
            } finally {
              System.out.println("unwound");
            }
          };
      Go.main(
          () -> {
            Await.parked(Go.spawn(abandoned));
            System.out.println(Thread.currentThread().getName());
          });
      System.out.println("returned");
      Go.spawn(Panicking::explode).join();
      System.out.println("survived");
    }
  }

  @Test
  void exitInMainLetsTheOthersFinish() throws Exception {
    assertEquals(success("deferred child grandchild returned"), ChildProgram.run(Exits.class));
  }

  static final class Exits {
    private Exits() {}

    public static void main(String[] args) {
      CountDownLatch deferred = new CountDownLatch(1);
      Body grandchild =
          () -> {
            Thread.sleep(30);
            System.out.println("grandchild");
          };
      Go.main(
          () -> {
            Go.spawn(
                () -> {
                  deferred.await();
                  Go.sleep(Duration.ofMillis(30));
                  System.out.println("child");
                  Go.spawn(grandchild);
                });
            try {
              Go.exit();
            } finally {
              System.out.println("deferred");
              deferred.countDown();
            }
          });
      System.out.println("returned");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"main", "child", "elsewhere"})
  void aPanicAnywherePrintsItsGoroutineAndTraceAndExitsWithStatus2(String where) throws Exception {
    ChildProgram.Result result = ChildProgram.run(Panicking.class, "-Dwhere=" + where);
    assertEquals(2, result.status(), result.err());
    assertEquals(where.equals("elsewhere") ? "handled" : "", result.out());
    String report =
        "(?s)panic: java.io.IOException: boom\\R+goroutine \\d+ \""
            + where
            + "\" \\[running]:.*explode.*";
    assertTrue(result.err().matches(report), result.err());
  }

  @Test
  void aPanicExitsWithStatus2ThoughAShutdownHookWaits() throws Exception {
    try (var worker = new ChildProgram(Hooked.class, Map.of(), "-Dawaited=worker");
        var main = new ChildProgram(Hooked.class, Map.of(), "-Dawaited=main")) {
      for (ChildProgram.Result result : List.of(worker.finish(), main.finish())) {
        assertEquals(2, result.status(), result.err());
      }
      assertEquals("hook finished", worker.finish().out());
      assertEquals("", main.finish().out());
    }
  }

  static final class Hooked {
    public static void main(String[] args) {
      Thread main = Thread.currentThread();
      WaitGroup workers = new WaitGroup();
      Body hook =
          () -> {
            workers.await();
            if (System.getProperty("awaited").equals("main")) {
              main.join();
            }
            System.out.println("hook finished");
          };
      Runtime.getRuntime().addShutdownHook(new Thread(hook));
      Go.main(
          () -> {
            workers.spawn(Panicking::explode);
            workers.await();
          });
      System.out.println("returned");
    }
  }

  @Test
  void aHealthyProgramThatIsOftenQuietIsCollectedInFullOnce() throws Exception {
    assertEquals(success("1"), ChildProgram.run(OftenQuiet.class, "-XX:+UseG1GC"));
  }

  static final class OftenQuiet {
    public static void main(String[] args) {
      Chan<Integer> events = Chan.unbuffered();
      GarbageCollectorMXBean full =
          ManagementFactory.getGarbageCollectorMXBeans().stream()
              .filter(collector -> collector.getName().contains("Old"))
              .findFirst()
              .orElseThrow();
      Body feed =
          () -> {
            Await.until(() -> full.getCollectionCount() > 0);
            events.send(1);
            Thread.sleep(2_500);
            events.close();
          };
      Thread.ofPlatform().daemon().start(feed);
      Go.main(() -> events.forEach(event -> {}));
      System.out.println(full.getCollectionCount());
    }
  }

  static final class Panicking {
    private Panicking() {}

    public static void main(String[] args) {
      Scheduler other =
          Scheduler.builder().onPanic((unused, unused2) -> System.out.println("handled")).build();
      Go.main(
          () -> {
            switch (System.getProperty("where")) {
              case "child" -> Go.spawn("child", Panicking::explode).join();
              case "elsewhere" -> other.spawn("elsewhere", Panicking::explode).join();
              default -> explode();
            }
          });
      System.out.println("returned");
    }

    private static void explode() throws IOException {
      throw new IOException("boom");
    }
  }
}
