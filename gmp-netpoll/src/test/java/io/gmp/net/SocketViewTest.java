package io.gmp.net;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Task;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.file.Path;
import java.security.KeyStore;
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
