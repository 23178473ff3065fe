package io.gmp.net;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.Task;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@link Conn#asSocket}, alone and under TLS. */
class SocketViewTest extends Fixture {
  private static final String PASSWORD = "for-this-test";

  private static SSLContext tls;

  @BeforeAll
  static void makeACertificate(@TempDir Path home) throws Exception {
    Path file = home.resolve("keys.p12");
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    Process process =
        new ProcessBuilder(
                keytool,
                "-J-XX:TieredStopAtLevel=1",
                "-genkeypair",
                "-keyalg",
                "EC",
                "-dname",
                "CN=localhost",
                "-keystore",
                file.toString(),
                "-storepass",
                PASSWORD)
            .redirectErrorStream(true)
            .start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertEquals(0, process.waitFor(), output);
    KeyStore store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
    var keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(store, PASSWORD.toCharArray());
    var trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(store);
    tls = SSLContext.getInstance("TLS");
    tls.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
  }

  private static SSLSocket client(Conn conn, String host, int port) throws IOException {
    var socket = (SSLSocket) tls.getSocketFactory().createSocket(conn.asSocket(), host, port, true);
    SSLParameters parameters = socket.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    socket.setSSLParameters(parameters);
    return socket;
  }

  private static long echoOverTls(Conn conn) throws IOException {
    try (Socket socket = tls.getSocketFactory().createSocket(conn.asSocket(), null, true)) {
      return socket.getInputStream().transferTo(socket.getOutputStream());
    }
  }

  /** Not over a pipe: both ends of a handshake write at once, which takes a buffer. */
  @ParameterizedTest
  @EnumSource(names = {"TCP4", "UNIX"})
  void carriesTlsThroughATimeoutAndAHalfClose(Kind kind) throws Exception {
    Net.Pair pair = connect(kind);
    Task<Long> echoed = scheduler.async(() -> echoOverTls(pair.second()));
    SSLSocket socket = client(pair.first(), "localhost", 443);
    scheduler.run(socket::startHandshake);
    socket.setSoTimeout(20);
    assertFails(SocketTimeoutException.class, scheduler.async(socket.getInputStream()::read));
    socket.setSoTimeout(0);

    byte[] sent = new byte[300_000];
    new Random(1).nextBytes(sent);
    Task<byte[]> received = scheduler.async(socket.getInputStream()::readAllBytes);
    scheduler.run(() -> socket.getOutputStream().write(sent));
    socket.shutdownOutput();
    assertArrayEquals(sent, received.await());
    assertEquals(sent.length, echoed.await());
    socket.close();
    assertFalse(pair.first().isOpen());
  }

  enum Closer {
    PLAIN,
    PAST_ITS_READ_DEADLINE,
    INTERRUPTED
  }

  /**
   * A close with unread input resets the connection, which drops unsent output. A TLS client has
   * such input, the server's session ticket, and skips what is available before it closes.
   */
  @ParameterizedTest
  @EnumSource
  void aTlsClientThatWritesAndClosesLosesNothing(Closer closer) throws Exception {
    Listener listener = listen(Kind.TCP4);
    Net.Pair pair = dial(listener);
    Conn conn = closeLater(pair.first()).setOption(StandardSocketOptions.SO_SNDBUF, 200_000);
    closeLater(pair.second()).setOption(StandardSocketOptions.SO_RCVBUF, 32_000);
    var server =
        (SSLSocket) tls.getSocketFactory().createSocket(pair.second().asSocket(), null, true);
    SSLSocket client = client(conn, "localhost", 443);
    Goroutine handshake = scheduler.spawn(() -> server.getOutputStream().write(1));
    client.startHandshake();
    handshake.join();

    byte[] sent = new byte[150_000]; // More than the server's kernel takes.
    client.getOutputStream().write(sent);
    if (closer == Closer.PAST_ITS_READ_DEADLINE) {
      conn.readDeadline(Instant.EPOCH);
    } else if (closer == Closer.INTERRUPTED) {
      Thread.currentThread().interrupt();
    }
    try {
      client.close();
    } finally {
      assertEquals(closer == Closer.INTERRUPTED, Thread.interrupted());
    }
    assertArrayEquals(sent, server.getInputStream().readNBytes(sent.length));
  }

  @ParameterizedTest
  @EnumSource
  void availableCountsWhatHasArrived(Kind kind) throws Exception {
    Net.Pair pair = connect(kind);
    InputStream view = pair.first().asSocket().getInputStream();
    assertEquals(0, view.available());
    scheduler.spawn(() -> pair.second().write(buffer("abcde")));
    assertEquals('a', view.read());
    assertEquals(4, view.available());
    assertEquals(2, view.skip(2));
    assertEquals(2, pair.first().input().available());
    assertEquals("de", read(pair.first(), 2));
    assertEquals(0, view.available());
  }

  /** The only P is busy from the byte's arrival until after the timeout. */
  @Test
  void aTimeoutSparesAReadWhoseDataCameInTime() throws Exception {
    Scheduler own = closeLater(Scheduler.builder().maxProcs(1).timeSlice(Duration.ZERO).build());
    Net.Pair pair = connect(Kind.UNIX);
    Socket socket = pair.first().asSocket();
    int millis = 30;
    socket.setSoTimeout(millis);
    boolean cameInTime = false;
    while (!cameInTime) { // A busy machine may hold the writer up.
      cameInTime =
          own.call(
              () -> {
                long timeout = System.nanoTime() + MILLISECONDS.toNanos(millis);
                Task<Boolean> writer = Go.async(() -> writeAndCompute(pair.second(), timeout));
                try {
                  assertEquals(7, socket.getInputStream().read());
                } catch (SocketTimeoutException e) {
                  assertFalse(writer.await(), "the byte came in time");
                  assertEquals(7, pair.first().input().read());
                }
                return writer.await();
              });
    }
  }

  /** Returns whether the write came before {@code timeout}, and computes until well after it. */
  private static boolean writeAndCompute(Conn conn, long timeout) throws IOException {
    conn.output().write(7);
    boolean inTime = System.nanoTime() < timeout;
    while (System.nanoTime() < timeout + MILLISECONDS.toNanos(20)) {
      Thread.onSpinWait();
    }
    return inTime;
  }

  @ParameterizedTest
  @EnumSource
  void behavesAsASocket(Kind kind) throws Exception {
    Net.Pair pair = connect(kind);
    Socket socket = pair.first().asSocket();
    assertSame(socket, pair.first().asSocket());
    socket.setTcpNoDelay(true);
    assertTrue(socket.getTcpNoDelay());
    assertTrue(socket.getInetAddress().isLoopbackAddress());

    Task<Integer> ahead = parked(pair.first().input()::read);
    socket.setSoTimeout(20);
    assertThrows(SocketTimeoutException.class, socket.getInputStream()::read);
    socket.shutdownInput();
    assertEquals(-1, ahead.await());
    assertCarries(pair.first(), pair.second(), "output stays open");

    Socket peer = pair.second().asSocket();
    Task<Integer> read = parked(peer.getInputStream()::read);
    peer.close();
    assertFails(SocketException.class, read);
    assertThrows(SocketException.class, peer::getOutputStream);
  }

  /** A method that a later JDK adds would run on a Socket that has no implementation. */
  @Test
  void overridesEveryMethodThatUsesTheSocketsState() throws Exception {
    var inherited =
        Stream.of(ConnSocket.class.getMethods())
            .filter(method -> method.getDeclaringClass() == Socket.class)
            .filter(method -> !Modifier.isStatic(method.getModifiers()))
            .map(Method::getName)
            .sorted()
            .toList();
    assertEquals(List.of("connect", "getChannel", "setPerformancePreferences"), inherited);
  }
}
