package io.gmp.net;

import static java.time.Duration.ofHours;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Task;
import io.gmp.sim.Simulation;
import io.gmp.time.Time;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** A pipe's deadlines follow virtual time, and a real socket is refused. */
class SimulatedPipeTest {
  @Test
  void deadlinesEndOnTheNanosecond() throws Exception {
    Simulation.explore(
        20,
        () -> {
          Conn conn = Net.pipe().first();
          Instant start = Time.now();
          conn.readDeadline(start.plusSeconds(30));
          conn.writeDeadline(start.plusSeconds(60));
          assertThrows(SocketTimeoutException.class, conn.input()::read);
          assertEquals(start.plusSeconds(30), Time.now());
          assertThrows(SocketTimeoutException.class, () -> conn.output().write(7));
          assertEquals(start.plusSeconds(60), Time.now());
        });
  }

  @Test
  void aDeadlineCanBeMovedWhileAReadWaits() throws Exception {
    Simulation.explore(
        20,
        () -> {
          Net.Pair pair = Net.pipe();
          pair.first().readDeadline(Time.now().plusSeconds(1));
          Task<Integer> read = Go.async(pair.first().input()::read);
          Simulation.settle();
          pair.first().readDeadline(Instant.MAX);
          Go.sleep(ofHours(1));
          pair.second().output().write(7);
          assertEquals(7, read.await());
        });
  }

  @Test
  void oneDeadlineEndsAWaitingReadAndWriteTogether() throws Exception {
    Simulation.explore(
        50,
        () -> {
          Conn conn = Net.pipe().first();
          Instant deadline = Time.now().plusSeconds(30);
          Task<Instant> read = Go.async(() -> timeOfTimeout(conn.input()::read));
          Task<Instant> write = Go.async(() -> timeOfTimeout(() -> conn.output().write(7)));
          conn.deadline(deadline);
          assertEquals(deadline, read.await());
          assertEquals(deadline, write.await());
        });
  }

  @Test
  void whoeverSeesOneSideTimeOutCanClearBoth() throws Exception {
    Simulation.explore(
        200,
        () -> {
          Net.Pair pair = Net.pipe();
          Conn conn = pair.first();
          Go.spawn(() -> conn.deadline(Instant.EPOCH));
          assertThrows(SocketTimeoutException.class, () -> conn.output().write(7));
          conn.deadline(null);
          Go.spawn(() -> pair.second().output().write(8));
          assertEquals(8, conn.input().read());
        });
  }

  private static Instant timeOfTimeout(Executable call) {
    assertThrows(SocketTimeoutException.class, call);
    return Time.now();
  }

  @Test
  void aWaitForARealSocketIsReported() {
    Body accept =
        () -> {
          try (var listener =
              Net.listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
            listener.accept().close();
          }
        };
    String report = assertThrows(AssertionError.class, () -> Simulation.run(accept)).getMessage();
    assertTrue(report.contains("waits for a real socket; use Net.pipe()"), report);
  }
}
