package io.gmp.net;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertThrowsExactly;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Task;
import io.gmp.context.Context;
import io.gmp.testing.ChildProgram;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import java.net.ConnectException;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Each fault reaches the goroutine concerned, spares a bystander, and leaves the poller asleep. */
class FaultTest extends Fixture {
  private Net.Pair bystanders;
  private Task<Integer> bystander;

  @BeforeEach
  void parkABystander() throws Exception {
    bystanders = connect(Kind.TCP4);
    bystander = parked(bystanders.first().input()::read);
  }

  /** Runs while the faulty connections are still open. */
  @AfterEach
  void onlyTheVictimSuffered() throws Exception {
    awaitIdleThreads();
    bystanders.second().output().write(7);
    assertEquals(7, bystander.await());
  }

  @Test
  void aRefusedConnection() throws Exception {
    SocketAddress boundOnly = closeLater(SocketChannel.open()).bind(LOOPBACK).getLocalAddress();
    var refusal = assertFails(ConnectException.class, scheduler.async(() -> Net.dial(boundOnly)));
    assertTrue(refusal.getMessage().contains(boundOnly.toString()), refusal::getMessage);
  }

  @Test
  @EnabledOnOs(OS.LINUX) // It ignores a connection that does not fit in the backlog.
  void aConnectThatNobodyAnswers() throws Exception {
    var full = closeLater(ServerSocketChannel.open()).bind(LOOPBACK, 1).getLocalAddress();
    closeLater(Net.dial(full));
    closeLater(Net.dial(full));
    Task<Conn> timed = scheduler.async(() -> Net.dial(full, Duration.ofMillis(30)));
    assertFails(SocketTimeoutException.class, timed);
    var context = Context.background().withCancel();
    Task<Conn> untimed = parked(() -> context.call(() -> Net.dial(full)));
    context.cancel();
    assertFails(CancellationException.class, untimed);
  }

  @Test
  void aResetDuringARead() throws Exception {
    Net.Pair pair = connect(Kind.TCP4);
    Task<Integer> read = parked(pair.first().input()::read);
    reset(pair.second());
    assertFails(SocketException.class, read);
  }

  @Test
  void aResetDuringAWrite() throws Exception {
    Net.Pair pair = connect(Kind.TCP4);
    ByteBuffer flood = ByteBuffer.allocate(FLOOD);
    Task<Integer> write = parked(() -> pair.first().write(flood));
    reset(pair.second());
    assertFails(SocketException.class, write);
    assertTrue(flood.position() > 0 && flood.hasRemaining());
  }

  private static void reset(Conn conn) throws IOException {
    conn.setOption(StandardSocketOptions.SO_LINGER, 0).close();
  }

  @Test
  void aPeerThatNeverReads() throws Exception {
    Net.Pair pair = connect(Kind.TCP4);
    Task<Integer> write = parked(() -> pair.first().write(ByteBuffer.allocate(FLOOD)));
    awaitIdleThreads();
    pair.first().writeDeadline(soon());
    assertTrue(assertFails(SocketTimeoutException.class, write).bytesTransferred > 0);
  }

  @Test
  void aPeerThatTricklesCannotPostponeTheDeadline() throws Exception {
    Net.Pair pair = connect(Kind.TCP4);
    pair.first().readDeadline(Instant.now().plusMillis(100));
    Task<byte[]> read = scheduler.async(() -> pair.first().input().readNBytes(1 << 20));
    while (!read.isDone()) {
      pair.second().output().write(1);
      Thread.sleep(10);
    }
    assertFails(SocketTimeoutException.class, read);
  }

  @Test
  void dataAndAnEndThatNobodyReads() throws Exception {
    Net.Pair pair = connect(Kind.TCP4);
    Task<Integer> read = parked(pair.first().input()::read);
    pair.second().output().write(new byte[] {1, 2});
    pair.second().close();
    assertEquals(1, read.await());
    awaitIdleThreads();
    assertEquals(2, pair.first().input().read());
  }

  @Test
  void aSocketThatIsWritableAgain() throws Exception {
    Net.Pair pair = connect(Kind.TCP4);
    Task<Integer> write = parked(() -> pair.first().write(ByteBuffer.allocate(FLOOD)));
    pair.second().input().skipNBytes(FLOOD);
    assertEquals(FLOOD, write.await());
  }

  @Test
  void interruptsOfAGoroutineAndOfEveryM() throws Exception {
    Conn conn = connect(Kind.TCP4).first();
    scheduler.run(
        () -> {
          Thread.currentThread().interrupt();
          assertThrowsExactly(InterruptedIOException.class, conn.input()::read);
        });
    awaitIdleThreads();
    schedulerThreads().forEach(Thread::interrupt);
  }

  @Test
  void aContextEndsARead() throws Exception {
    Net.Pair pair = connect(Kind.TCP4);
    Conn conn = pair.first();
    var context = Context.background().withCancel();
    Task<Integer> read = parked(() -> context.call(conn.input()::read));
    context.cancel();
    assertFails(CancellationException.class, read);
    assertCarries(pair.second(), conn, "still open");
  }

  @Test
  void aContextEndsEveryReadThroughTheDeadline() throws Exception {
    Conn conn = connect(Kind.TCP4).first();
    var context = Context.background().withTimeout(Duration.ofMillis(30));
    try (var unused = context.afterFunc(() -> conn.readDeadline(Instant.EPOCH))) {
      assertThrows(SocketTimeoutException.class, () -> conn.input().readAllBytes());
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void runningOutOfDescriptorsDuringAccept() throws Exception {
    assertEquals(
        ChildProgram.Result.success("recovered"),
        ChildProgram.run(NoDescriptors.class, "--enable-native-access=ALL-UNNAMED"));
  }

  static final class NoDescriptors {
    private static final String LEFT_OUT = ".*\\.(GmpMetrics|weave\\.|PollerWrapper).*";
    private static final int RLIMIT_NOFILE = 7;
    private static final long ENOUGH = 512;

    @SuppressWarnings("restricted")
    private static final MethodHandle SETRLIMIT =
        Linker.nativeLinker()
            .downcallHandle(
                Linker.nativeLinker().defaultLookup().find("setrlimit").orElseThrow(),
                FunctionDescriptor.of(JAVA_INT, JAVA_INT, ADDRESS));

    public static void main(String[] args) throws Throwable {
      loadClassesBeside(Go.class);
      loadClassesBeside(Net.class);
      Listener listener = Net.listen(LOOPBACK);
      Net.Pair bystanders = dial(listener);
      var unused = parked(Go.scheduler(), () -> echo(bystanders.second()));
      Task<Conn> accept = parked(Go.scheduler(), listener::accept);
      SocketChannel client = SocketChannel.open();

      limitDescriptors(0);
      client.connect(listener.localAddress());
      assertFails(IOException.class, accept);
      bystanders.first().output().write(1);
      assertEquals(1, bystanders.first().input().read());

      limitDescriptors(ENOUGH);
      awaitIdleThreads();
      assertEquals(client.getLocalAddress(), listener.accept().remoteAddress());
      System.out.println("recovered");
    }

    /**
     * Loading a class from a directory takes a descriptor. A jar stays open. Classes that need
     * Micrometer or JDK 25 are left out, since those may be missing.
     */
    private static void loadClassesBeside(Class<?> member) throws Exception {
      Path root = Path.of(member.getProtectionDomain().getCodeSource().getLocation().toURI());
      try (Stream<Path> files = Files.walk(root)) {
        for (Path file : files.toList()) {
          String name = root.relativize(file).toString().replace('/', '.');
          if (name.matches("io\\.gmp\\.[\\w.$]+\\.class") && !name.matches(LEFT_OUT)) {
            Class.forName(name.replaceFirst("\\.class$", ""), false, member.getClassLoader());
          }
        }
      }
    }

    private static void limitDescriptors(long count) throws Throwable {
      var limits = Arena.ofAuto().allocate(2 * Long.BYTES, Long.BYTES);
      limits.setAtIndex(JAVA_LONG, 0, count);
      limits.setAtIndex(JAVA_LONG, 1, ENOUGH);
      assertEquals(0, (int) SETRLIMIT.invokeExact(RLIMIT_NOFILE, limits));
    }
  }
}
