package io.gmp.diag;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.chan.Chan;
import io.gmp.chan.Select;
import io.gmp.sync.Mutex;
import io.gmp.testing.Await;
import io.gmp.testing.ChildProgram;
import io.gmp.testing.ChildProgram.Result;
import io.gmp.time.Time;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Each program spends seconds asleep, so they all run side by side. */
class DeadlockTest {
  private static final String FATAL = "fatal error: all goroutines are asleep - deadlock!\n\n";

  /** Longer than it takes to suspect a deadlock. */
  private static final Duration LONG = Duration.ofMillis(2500);

  private static final Map<String, ChildProgram> PROGRAMS = new HashMap<>();

  @BeforeAll
  static void startAll() throws IOException {
    for (String name : "cycle exit others plainThread timer socket".split(" ", -1)) {
      PROGRAMS.put(name, new ChildProgram(Program.class, Map.of(), "-Dprogram=" + name));
    }
    PROGRAMS.put(
        "noGc",
        new ChildProgram(
            Program.class,
            Map.of("GODEBUG", "deadlock=1"),
            "-Dprogram=noGc",
            "-XX:+DisableExplicitGC"));
  }

  @AfterAll
  static void stopAll() throws IOException {
    for (ChildProgram program : PROGRAMS.values()) {
      program.close();
    }
  }

  private static Result resultOf(String name) {
    return PROGRAMS.get(name).finish();
  }

  private static void assertFatal(Result result, String... texts) {
    assertEquals(2, result.status(), result.toString());
    assertTrue(result.err().startsWith(FATAL), result.err());
    for (String text : texts) {
      assertTrue(result.err().contains(text), result.err());
    }
  }

  @Test
  void aCycleIsFatalAndEveryGoroutineIsShown() {
    assertFatal(
        resultOf("cycle"),
        "goroutine 1 \"main\" [chan receive (leaked)",
        "\"locker\" [sync.Mutex.Lock (leaked)",
        "DeadlockTest$Program.cycle(...)",
        "in goroutine 1\n");
  }

  @Test
  void soIsOneAmongThoseThatMainLeftByExit() {
    assertFatal(resultOf("exit"), "\"orphan\" [chan send (leaked)");
  }

  @Test
  void aMainThatCanNeverWakeIsFatalOnlyWhenTheOthersHaveEnded() {
    Result result = resultOf("others");
    assertFatal(result, "\"main\" [select (no cases) (leaked)");
    assertEquals("worked", result.out());
  }

  @Test
  void waitingForAPlainThreadIsNoDeadlock() {
    assertEquals(Result.success("woken"), resultOf("plainThread"));
  }

  @Test
  void waitingForATimerIsNoDeadlock() {
    assertEquals(Result.success("woken"), resultOf("timer"));
  }

  @Test
  void waitingForASocketIsNoDeadlock() {
    assertEquals(Result.success("woken"), resultOf("socket"));
  }

  @Test
  void anUnprovenDeadlockIsReportedIfAskedForAndIsNotFatal() {
    assertEquals(
        Result.success("gmp: all goroutines are asleep, but System.gc() did nothing"),
        resultOf("noGc"));
  }

  static final class Program {
    public static void main(String[] args) {
      switch (System.getProperty("program")) {
        case "cycle" -> Go.main(Program::cycle);
        case "exit" -> Go.main(Program::exit);
        case "others" -> Go.main(Program::others);
        case "plainThread" -> Go.main(Program::plainThread);
        case "timer" -> Go.main(Program::timer);
        case "socket" -> Go.main(Program::socket);
        default -> reportThenExit();
      }
    }

    static void cycle() throws InterruptedException {
      Mutex mutex = new Mutex();
      Chan<String> done = Chan.unbuffered();
      mutex.lock();
      Go.spawn(
          "locker",
          () -> {
            mutex.lock();
            done.send("locked");
          });
      done.receive();
    }

    static void exit() {
      Go.spawn("orphan", () -> Chan.unbuffered().send(1));
      Go.exit();
    }

    static void others() throws InterruptedException {
      Chan<String> work = Chan.unbuffered();
      Go.spawn(() -> System.out.println(work.receive()));
      later(() -> work.trySend("worked"));
      new Select().await();
    }

    static void plainThread() throws InterruptedException {
      Chan<String> chan = Chan.buffered(1);
      later(() -> chan.trySend("woken"));
      System.out.println(chan.receive());
    }

    static void timer() throws InterruptedException {
      Chan<String> chan = Chan.unbuffered();
      Time.afterFunc(LONG, () -> chan.send("woken"));
      System.out.println(chan.receive());
    }

    static void socket() throws Exception {
      InetAddress loopback = InetAddress.getLoopbackAddress();
      try (ServerSocket server = new ServerSocket(0, 1, loopback);
          Socket client = new Socket(loopback, server.getLocalPort());
          Socket served = server.accept()) {
        later(() -> write(client));
        Chan<String> chan = Chan.unbuffered();
        var in = new BufferedReader(new InputStreamReader(served.getInputStream(), UTF_8));
        Go.spawn(() -> chan.send(in.readLine()));
        System.out.println(chan.receive());
      }
    }

    private static void write(Socket socket) {
      try {
        socket.getOutputStream().write("woken\n".getBytes(UTF_8));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    private static void reportThenExit() {
      ByteArrayOutputStream err = new ByteArrayOutputStream();
      System.setErr(new PrintStream(err, true, UTF_8));
      Thread.ofPlatform().daemon().start(() -> Go.main(Program::cycle));
      Await.until(() -> err.toString(UTF_8).contains("\"locker\" [sync.Mutex.Lock"));
      System.out.println(err.toString(UTF_8).lines().findFirst().orElseThrow());
    }

    private static void later(Runnable action) {
      Thread.ofPlatform()
          .start(
              () -> {
                long end = System.nanoTime() + LONG.toNanos();
                Await.until(() -> System.nanoTime() - end > 0);
                action.run();
              });
    }
  }
}
