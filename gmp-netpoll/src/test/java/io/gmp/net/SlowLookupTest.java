package io.gmp.net;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.testing.Await;
import io.gmp.testing.ChildProgram;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** A name lookup that never answers: the JDK's hosts file is a pipe that nobody writes to. */
@EnabledOnOs(OS.LINUX)
final class SlowLookupTest {
  @Test
  void aDialStillEndsByItsTimeoutOrACancelOnOneP(@TempDir Path directory) throws Exception {
    Path hosts = directory.resolve("hosts");
    assertEquals(0, new ProcessBuilder("mkfifo", hosts.toString()).start().waitFor());
    assertEquals(
        ChildProgram.Result.success("lookup of first timed out lookup of second interrupted"),
        ChildProgram.run(Dials.class, "-Djdk.net.hosts.file=" + hosts, "-Dgmp.maxProcs=1"));
  }

  static final class Dials {
    private Dials() {}

    static void main() throws Exception {
      Go.spawn(() -> dial("first", Duration.ofMillis(50))).join();
      Goroutine patient = Go.spawn(() -> dial("second", Duration.ofDays(1)));
      Await.parked(patient);
      patient.cancel();
      patient.join();
    }

    private static void dial(String host, Duration timeout) {
      var address = InetSocketAddress.createUnresolved(host, 1);
      IO.println(assertThrows(IOException.class, () -> Net.dial(address, timeout)).getMessage());
    }
  }
}
