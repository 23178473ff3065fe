package io.gmp.net;

import static java.net.StandardSocketOptions.IP_MULTICAST_TTL;
import static java.net.StandardSocketOptions.SO_KEEPALIVE;
import static java.net.StandardSocketOptions.SO_SNDBUF;
import static java.util.stream.Collectors.toSet;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each call on {@link Conn#asSocket} ends as it does on the JDK's own Socket, in every state. */
class SocketDifferentialTest {
  enum State {
    QUIET,
    HAS_DATA,
    PEER_FINISHED,
    RESET,
    INPUT_SHUT,
    OUTPUT_SHUT,
    CLOSED,
    CLOSED_AT_END_OF_STREAM,
    CLOSED_AFTER_SHUTDOWNS
  }

  /** The socket under test, its streams as taken while it was new, and its peer. */
  private record Ends(Socket socket, InputStream in, OutputStream out, Socket peer) {}

  private interface Call {
    Object on(Ends ends) throws IOException;
  }

  private interface Action {
    void on(Ends ends) throws IOException;
  }

  /** Each key begins with the name of the method that it tries. */
  private static final Map<String, Call> CALLS = new LinkedHashMap<>();

  static {
    addStreams();
    addState();
    addAddresses();
    addOptions();
  }

  private static void addStreams() {
    CALLS.put("getInputStream", e -> e.socket.getInputStream() != null);
    CALLS.put("getOutputStream", e -> e.socket.getOutputStream() != null);
    CALLS.put("available", e -> e.in.available());
    CALLS.put("read", e -> e.in.read());
    CALLS.put("read some", e -> e.in.read(new byte[8], 1, 6));
    CALLS.put("read none", e -> e.in.read(new byte[8], 1, 0));
    CALLS.put("read out of bounds", e -> e.in.read(new byte[8], 7, 2));
    CALLS.put("read null", e -> e.in.read(null, 0, 1));
    CALLS.put("readNBytes", e -> Arrays.toString(e.in.readNBytes(2)));
    CALLS.put("skip", e -> List.of(e.in.skip(2), e.in.available(), e.in.read()));
    CALLS.put("skip none", e -> List.of(e.in.skip(0), e.in.skip(-1)));
    CALLS.put("skip past what has arrived", e -> e.in.skip(100));
    CALLS.put("markSupported", e -> e.in.markSupported());
    then("write", e -> e.out.write(0x1ff), SocketDifferentialTest::arrival);
    then("write some", e -> e.out.write(new byte[] {1, 2}, 1, 1), SocketDifferentialTest::arrival);
    act("write none", e -> e.out.write(new byte[0]));
    act("write out of bounds", e -> e.out.write(new byte[1], 1, 1));
    act("flush", e -> e.out.flush());
    then("close input", e -> e.in.close(), e -> e.socket.isClosed());
    then("close output", e -> e.out.close(), e -> e.socket.isClosed());
    then("sendUrgentData", e -> e.socket.sendUrgentData(9), SocketDifferentialTest::arrival);
  }

  private static void addState() {
    then("close", e -> e.socket.close(), e -> e.socket.isClosed());
    then("shutdownInput", e -> e.socket.shutdownInput(), e -> e.socket.isInputShutdown());
    then("shutdownOutput", e -> e.socket.shutdownOutput(), SocketDifferentialTest::arrival);
    CALLS.put("isBound", e -> e.socket.isBound());
    CALLS.put("isConnected", e -> e.socket.isConnected());
    CALLS.put("isClosed", e -> e.socket.isClosed());
    CALLS.put("isInputShutdown", e -> e.socket.isInputShutdown());
    CALLS.put("isOutputShutdown", e -> e.socket.isOutputShutdown());
    CALLS.put("getChannel", e -> e.socket.getChannel());
    act("bind", e -> e.socket.bind(Fixture.LOOPBACK));
    act("connect", e -> e.socket.connect(e.peer.getLocalSocketAddress()));
    act("connect null", e -> e.socket.connect(null));
    act("connect in negative time", e -> e.socket.connect(e.peer.getLocalSocketAddress(), -1));
  }

  private static void addAddresses() {
    CALLS.put("getInetAddress", e -> e.socket.getInetAddress());
    CALLS.put("getPort", e -> e.socket.getPort());
    CALLS.put("getRemoteSocketAddress", e -> e.socket.getRemoteSocketAddress());
    CALLS.put("getLocalAddress", e -> e.socket.getLocalAddress());
    CALLS.put("getLocalPort", e -> e.socket.getLocalPort() == e.peer.getPort());
    CALLS.put("getLocalSocketAddress", e -> withoutPort(e, e.socket.getLocalSocketAddress()));
    CALLS.put("toString", e -> withoutPort(e, e.socket));
  }

  private static void addOptions() {
    for (boolean on : new boolean[] {false, true}) {
      then("setTcpNoDelay " + on, e -> e.socket.setTcpNoDelay(on), e -> e.socket.getTcpNoDelay());
      then("setKeepAlive " + on, e -> e.socket.setKeepAlive(on), e -> e.socket.getKeepAlive());
      then("setOOBInline " + on, e -> e.socket.setOOBInline(on), e -> e.socket.getOOBInline());
      then(
          "setReuseAddress " + on,
          e -> e.socket.setReuseAddress(on),
          e -> e.socket.getReuseAddress());
    }
    for (int n : new int[] {-1, 0, 16, 256, 70_000}) {
      then("setSoTimeout " + n, e -> e.socket.setSoTimeout(n), e -> e.socket.getSoTimeout());
      then("setSoLinger " + n, e -> e.socket.setSoLinger(true, n), e -> e.socket.getSoLinger());
      then(
          "setSoLinger off " + n, e -> e.socket.setSoLinger(false, n), e -> e.socket.getSoLinger());
      then(
          "setTrafficClass " + n,
          e -> e.socket.setTrafficClass(n),
          e -> e.socket.getTrafficClass());
      then(
          "setSendBufferSize " + n,
          e -> e.socket.setSendBufferSize(n),
          e -> e.socket.getSendBufferSize());
      then(
          "setReceiveBufferSize " + n,
          e -> e.socket.setReceiveBufferSize(n),
          e -> e.socket.getReceiveBufferSize());
      CALLS.put("setOption " + n, e -> e.socket.setOption(SO_SNDBUF, n).getOption(SO_SNDBUF));
    }
    CALLS.put("getTcpNoDelay", e -> e.socket.getTcpNoDelay());
    CALLS.put("getKeepAlive", e -> e.socket.getKeepAlive());
    CALLS.put("getOOBInline", e -> e.socket.getOOBInline());
    CALLS.put("getReuseAddress", e -> e.socket.getReuseAddress());
    CALLS.put("getSoTimeout", e -> e.socket.getSoTimeout());
    CALLS.put("getSoLinger", e -> e.socket.getSoLinger());
    CALLS.put("getTrafficClass", e -> e.socket.getTrafficClass());
    CALLS.put("getSendBufferSize", e -> e.socket.getSendBufferSize() > 0);
    CALLS.put("getReceiveBufferSize", e -> e.socket.getReceiveBufferSize() > 0);
    CALLS.put("getOption", e -> e.socket.getOption(SO_KEEPALIVE));
    CALLS.put("getOption null", e -> e.socket.getOption(null));
    CALLS.put("getOption unsupported", e -> e.socket.getOption(IP_MULTICAST_TTL));
    act("setOption null", e -> e.socket.setOption(null, 1));
    act("setOption to null", e -> e.socket.setOption(SO_KEEPALIVE, null));
    act("setOption unsupported", e -> e.socket.setOption(IP_MULTICAST_TTL, 1));
    act("setPerformancePreferences", e -> e.socket.setPerformancePreferences(0, 1, 2));
    CALLS.put(
        "supportedOptions",
        e -> e.socket.supportedOptions().containsAll(e.peer.supportedOptions()));
  }

  private static void act(String name, Action action) {
    then(name, action, e -> "returned");
  }

  private static void then(String name, Action action, Call observation) {
    CALLS.put(
        name,
        e -> {
          action.on(e);
          return observation.on(e);
        });
  }

  private static Object arrival(Ends ends) throws IOException {
    return ends.peer.isClosed() ? "no peer" : ends.peer.getInputStream().read();
  }

  private static String withoutPort(Ends ends, Object text) {
    return text.toString().replaceAll("\\b" + ends.peer.getPort() + "\\b", "PORT");
  }

  @ParameterizedTest
  @EnumSource
  void everyCallEndsAsOnTheJdksSocket(State state) throws IOException {
    var differences = new ArrayList<String>();
    try (var server = new ServerSocket(0, 0, Fixture.LOOPBACK.getAddress())) {
      var address = (InetSocketAddress) server.getLocalSocketAddress();
      for (var call : CALLS.entrySet()) {
        Socket own = new Socket(address.getAddress(), address.getPort());
        own.setTcpNoDelay(true); // As Net.dial does.
        String jdk = outcome(own, server, state, call.getValue());
        String gmp = outcome(Net.dial(address).asSocket(), server, state, call.getValue());
        if (isRepeatedShutdown(state, call.getKey())) {
          assertNotEquals(SocketException.class.getName(), gmp);
        } else if (!jdk.equals(gmp) && !isMoreSpecific(gmp, jdk)) {
          differences.add(call.getKey() + ": " + gmp + ", where the JDK has " + jdk);
        }
      }
    }
    assertEquals("", String.join("\n", differences));
  }

  /** The JDK's sendUrgentData reports a broken connection as a bare IOException. */
  private static boolean isMoreSpecific(String gmp, String jdk) {
    return jdk.equals(IOException.class.getName()) && gmp.equals(SocketException.class.getName());
  }

  /** The JDK's two kinds of Socket differ here. gmp's allows it, as a SocketChannel's does. */
  private static boolean isRepeatedShutdown(State state, String call) {
    return (state == State.INPUT_SHUT && call.equals("shutdownInput"))
        || (state == State.OUTPUT_SHUT && call.equals("shutdownOutput"));
  }

  private static String outcome(Socket socket, ServerSocket server, State state, Call call)
      throws IOException {
    try (socket;
        Socket peer = server.accept()) {
      peer.setOOBInline(true);
      peer.setSoLinger(true, 0); // Leaves no port in TIME_WAIT.
      var ends = new Ends(socket, socket.getInputStream(), socket.getOutputStream(), peer);
      enter(state, ends);
      try {
        return String.valueOf(call.on(ends));
      } catch (IOException | RuntimeException e) {
        return e.getClass().getName();
      }
    }
  }

  private static void enter(State state, Ends ends) throws IOException {
    switch (state) {
      case HAS_DATA -> sendThreeBytes(ends);
      case PEER_FINISHED, CLOSED_AT_END_OF_STREAM -> {
        ends.peer.shutdownOutput();
        assertEquals(-1, ends.in.read());
      }
      case RESET -> {
        ends.peer.close();
        assertThrows(SocketException.class, ends.in::read);
      }
      case INPUT_SHUT -> {
        sendThreeBytes(ends);
        ends.socket.shutdownInput();
      }
      case OUTPUT_SHUT -> ends.socket.shutdownOutput();
      case CLOSED_AFTER_SHUTDOWNS -> {
        ends.socket.shutdownInput();
        ends.socket.shutdownOutput();
      }
      case QUIET, CLOSED -> {}
    }
    ends.socket.setSoTimeout(1); // Whatever is to arrive has arrived.
    if (state.name().startsWith("CLOSED")) {
      ends.socket.close();
    }
  }

  /** Sends four in one segment, so that reading the first proves that the rest have arrived. */
  private static void sendThreeBytes(Ends ends) throws IOException {
    ends.peer.getOutputStream().write(new byte[] {0, -1, 2, 3});
    assertEquals(0, ends.in.read());
  }

  @Test
  void everyMethodOfSocketIsCompared() {
    var compared = CALLS.keySet().stream().map(key -> key.split(" ", 2)[0]).collect(toSet());
    var missed =
        Stream.of(Socket.class.getDeclaredMethods())
            .filter(
                m -> Modifier.isPublic(m.getModifiers()) && !Modifier.isStatic(m.getModifiers()))
            .map(Method::getName)
            .filter(name -> !compared.contains(name))
            .toList();
    assertEquals(List.of(), missed);
  }
}
