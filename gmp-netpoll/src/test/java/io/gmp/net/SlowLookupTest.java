package io.gmp.net;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.Task;
import io.gmp.sim.Simulation;
import io.gmp.testing.Await;
import io.gmp.testing.ChildProgram;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.function.IntFunction;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** A name lookup that never answers: the JDK's hosts file is a pipe that nobody writes to. */
@EnabledOnOs(OS.LINUX)
final class SlowLookupTest {
  private String hangingResolver;

  @BeforeEach
  void makeThePipe(@TempDir Path directory) throws Exception {
    Path hosts = directory.resolve("hosts");
    assertEquals(0, new ProcessBuilder("mkfifo", hosts.toString()).start().waitFor());
    hangingResolver = "-Djdk.net.hosts.file=" + hosts;
  }

  @Test
  void aDialStillEndsByItsTimeoutOrACancelOnOneP() throws Exception {
    assertEquals(
        ChildProgram.Result.success("lookup of first timed out lookup of second interrupted"),
        ChildProgram.run(Dials.class, hangingResolver, "-Dgmp.maxProcs=1"));
  }

  @Test
  void aSendToANameEndsByItsDeadline() throws Exception {
    assertEquals(
        ChildProgram.Result.success("lookup of name.invalid timed out"),
        ChildProgram.run(Send.class, hangingResolver));
  }

  static final class Send {
    private Send() {}

    public static void main(String[] args) throws Exception {
      try (PacketConn socket = Net.listenPacket(Fixture.LOOPBACK)) {
        socket.writeDeadline(Fixture.soon());
        var target = InetSocketAddress.createUnresolved("name.invalid", 1);
        System.out.println(
            assertThrows(
                    SocketTimeoutException.class, () -> socket.send(Fixture.buffer("x"), target))
                .getMessage());
      }
    }
  }

  @Test
  void abandonedLookupsAreSharedAndBoundedAndHoldUpNoScheduler() throws Exception {
    // Starting a lookup's thread blocks, so a busy machine may reach maxThreads for a moment.
    ChildProgram.Result result = ChildProgram.run(ManyDials.class, hangingResolver);
    assertEquals("1 500 closed", result.out(), result.err());
    assertEquals(0, result.status(), result.err());
  }

  static final class ManyDials {
    private ManyDials() {}

    public static void main(String[] args) throws Exception {
      try (Scheduler scheduler = Scheduler.builder().maxProcs(2).maxThreads(20).build()) {
        dialAll(scheduler, i -> "same.invalid");
        dialAll(scheduler, i -> i + ".invalid");
      }
      System.out.println("closed");
    }

    private static void dialAll(Scheduler scheduler, IntFunction<String> host) throws Exception {
      var dials = new ArrayList<Task<Conn>>();
      for (int i = 0; i < 700; i++) {
        var address = InetSocketAddress.createUnresolved(host.apply(i), 1);
        dials.add(scheduler.async(() -> Net.dial(address, Duration.ofMillis(10))));
      }
      dials.forEach(dial -> Fixture.assertFails(SocketTimeoutException.class, dial));
      System.out.println(
          Thread.getAllStackTraces().keySet().stream()
              .filter(thread -> thread.getName().startsWith("gmp-lookup"))
              .count());
    }
  }

  @Test
  void finishedLookupsMakeRoomForMore(@TempDir Path directory) throws Exception {
    Path hosts = Files.writeString(directory.resolve("known"), "127.0.0.1 known.invalid");
    assertEquals(
        ChildProgram.Result.success("127.0.0.1"),
        ChildProgram.run(UnknownNames.class, "-Djdk.net.hosts.file=" + hosts));
  }

  static final class UnknownNames {
    private UnknownNames() {}

    public static void main(String[] args) throws Exception {
      for (int i = 0; i < 600; i++) {
        assertUnknown(i + ".invalid");
      }
      Simulation.run(() -> assertUnknown("simulated.invalid"));
      try (Listener listener = Net.listen(InetSocketAddress.createUnresolved("known.invalid", 0))) {
        System.out.println(
            ((InetSocketAddress) listener.localAddress()).getAddress().getHostAddress());
      }
    }

    private static void assertUnknown(String host) {
      var address = InetSocketAddress.createUnresolved(host, 1);
      assertThrows(UnknownHostException.class, () -> Net.dial(address));
    }
  }

  static final class Dials {
    private Dials() {}

    public static void main(String[] args) throws Exception {
      Go.spawn(() -> dial("first", Duration.ofMillis(50))).join();
      Goroutine patient = Go.spawn(() -> dial("second", Duration.ofDays(1)));
      Await.parked(patient);
      patient.cancel();
      patient.join();
    }

    private static void dial(String host, Duration timeout) {
      var address = InetSocketAddress.createUnresolved(host, 1);
      System.out.println(
          assertThrows(IOException.class, () -> Net.dial(address, timeout)).getMessage());
    }
  }
}
