package io.gmp.net;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketImpl;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.nio.channels.ClosedChannelException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Conn} as a connected {@link Socket}. It has no {@link SocketImpl}, so it overrides every
 * method. Where a pipe or a Unix domain socket lacks a TCP option, setting it does nothing, since
 * libraries set them unasked. A second shutdown does nothing, as on a SocketChannel's Socket.
 */
@SuppressWarnings("UnsynchronizedOverridesSynchronized")
final class ConnSocket extends Socket {
  private static final InetSocketAddress NO_IP =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

  private final AbstractConn conn;
  private final SocketInput input;
  private final OutputStream output;

  private ConnSocket(AbstractConn conn) throws SocketException {
    super((SocketImpl) null);
    this.conn = conn;
    input = new SocketInput(conn);
    output = new SocketOutput(conn);
  }

  static Socket of(AbstractConn conn) {
    try {
      return new ConnSocket(conn);
    } catch (SocketException e) {
      throw new AssertionError("Socket(SocketImpl) does no I/O", e);
    }
  }

  private void ensureOpen() throws SocketException {
    if (isClosed()) {
      throw new SocketException("Socket is closed");
    }
  }

  /** Makes a call on the open connection, and reports a failure as a Socket does. */
  private <T extends @Nullable Object> T whileOpen(Sockets.Call<T> call) throws SocketException {
    ensureOpen();
    try {
      return call.call();
    } catch (ClosedChannelException e) {
      throw Sockets.closed(e);
    } catch (SocketException e) {
      throw e;
    } catch (IOException e) {
      throw new SocketException(e.getMessage(), e);
    }
  }

  private static void checkArgument(boolean valid, String name, int value) {
    if (!valid) {
      throw new IllegalArgumentException("invalid " + name + ": " + value);
    }
  }

  @Override
  public InputStream getInputStream() throws IOException {
    ensureOpen();
    if (isInputShutdown()) {
      throw new SocketException("Socket input is shutdown");
    }
    return input;
  }

  @Override
  public OutputStream getOutputStream() throws IOException {
    ensureOpen();
    if (isOutputShutdown()) {
      throw new SocketException("Socket output is shutdown");
    }
    return output;
  }

  @Override
  public void connect(@Nullable SocketAddress endpoint, int timeout) throws IOException {
    if (endpoint == null) {
      throw new IllegalArgumentException("the address is null");
    }
    checkArgument(timeout >= 0, "timeout", timeout);
    ensureOpen();
    throw new SocketException("Already connected");
  }

  @Override
  public void bind(@Nullable SocketAddress local) throws IOException {
    ensureOpen();
    throw new SocketException("Already bound");
  }

  @Override
  public void sendUrgentData(int data) throws IOException {
    withUrgentData(tcp -> tcp.sendUrgentData(data));
  }

  @Override
  public void setOOBInline(boolean on) throws SocketException {
    if (on || getOOBInline()) {
      withUrgentData(tcp -> tcp.setOOBInline(on));
    }
  }

  @Override
  public boolean getOOBInline() throws SocketException {
    Socket tcp = whileOpen(conn::tcpSocket);
    return tcp != null && whileOpen(() -> Sockets.pinned(tcp::getOOBInline));
  }

  private interface TcpAction {
    void run(Socket tcp) throws IOException;
  }

  private void withUrgentData(TcpAction action) throws SocketException {
    Socket tcp = whileOpen(conn::tcpSocket);
    if (tcp == null) {
      throw new SocketException("Urgent data not supported");
    }
    whileOpen(
        () ->
            Sockets.pinned(
                () -> {
                  action.run(tcp);
                  return tcp;
                }));
  }

  @Override
  public void shutdownInput() throws IOException {
    try {
      input.shutdown();
    } catch (ClosedChannelException e) {
      throw Sockets.closed(e);
    }
  }

  @Override
  public void shutdownOutput() throws IOException {
    try {
      conn.closeWrite();
    } catch (ClosedChannelException e) {
      throw Sockets.closed(e);
    }
  }

  @Override
  public void close() throws IOException {
    conn.close();
  }

  @Override
  public boolean isConnected() {
    return true;
  }

  @Override
  public boolean isBound() {
    return true;
  }

  @Override
  public boolean isClosed() {
    return !conn.isOpen();
  }

  @Override
  public boolean isInputShutdown() {
    return input.isShutdown();
  }

  @Override
  public boolean isOutputShutdown() {
    return conn.isWriteClosed();
  }

  @Override
  public InetSocketAddress getLocalSocketAddress() {
    InetSocketAddress local = conn.localAddress() instanceof InetSocketAddress ip ? ip : NO_IP;
    return isClosed() ? new InetSocketAddress(local.getPort()) : local; // As Socket specifies.
  }

  @Override
  public InetSocketAddress getRemoteSocketAddress() {
    return conn.remoteAddress() instanceof InetSocketAddress ip ? ip : NO_IP;
  }

  @Override
  public InetAddress getLocalAddress() {
    return getLocalSocketAddress().getAddress();
  }

  @Override
  public int getLocalPort() {
    return getLocalSocketAddress().getPort();
  }

  @Override
  public InetAddress getInetAddress() {
    return getRemoteSocketAddress().getAddress();
  }

  @Override
  public int getPort() {
    return getRemoteSocketAddress().getPort();
  }

  @Override
  public void setSoTimeout(int millis) throws SocketException {
    ensureOpen();
    checkArgument(millis >= 0, "timeout", millis);
    input.timeoutMillis(millis);
  }

  @Override
  public int getSoTimeout() throws SocketException {
    ensureOpen();
    return input.timeoutMillis();
  }

  @Override
  public Set<SocketOption<?>> supportedOptions() {
    return conn.supportedOptions();
  }

  @Override
  public <T> Socket setOption(SocketOption<T> option, T value) throws IOException {
    requireNonNull(option, "option");
    whileOpen(() -> conn.setOption(option, value));
    return this;
  }

  @Override
  public <T> T getOption(SocketOption<T> option) throws IOException {
    requireNonNull(option, "option");
    return whileOpen(() -> conn.getOption(option));
  }

  private <T> void set(SocketOption<T> option, T value) throws SocketException {
    whileOpen(() -> supportedOptions().contains(option) ? conn.setOption(option, value) : conn);
  }

  private <T> T get(SocketOption<T> option, T ifUnsupported) throws SocketException {
    return whileOpen(
        () -> supportedOptions().contains(option) ? conn.getOption(option) : ifUnsupported);
  }

  @Override
  public void setTcpNoDelay(boolean on) throws SocketException {
    set(StandardSocketOptions.TCP_NODELAY, on);
  }

  @Override
  public boolean getTcpNoDelay() throws SocketException {
    return get(StandardSocketOptions.TCP_NODELAY, true);
  }

  @Override
  public void setSoLinger(boolean on, int seconds) throws SocketException {
    ensureOpen();
    checkArgument(!on || seconds >= 0, "linger time", seconds);
    set(StandardSocketOptions.SO_LINGER, on ? seconds : -1);
  }

  @Override
  public int getSoLinger() throws SocketException {
    return get(StandardSocketOptions.SO_LINGER, -1);
  }

  @Override
  public void setSendBufferSize(int size) throws SocketException {
    checkArgument(size > 0, "buffer size", size);
    set(StandardSocketOptions.SO_SNDBUF, size);
  }

  @Override
  public int getSendBufferSize() throws SocketException {
    return get(StandardSocketOptions.SO_SNDBUF, AbstractConn.MAX_TRANSFER);
  }

  @Override
  public void setReceiveBufferSize(int size) throws SocketException {
    checkArgument(size > 0, "buffer size", size);
    set(StandardSocketOptions.SO_RCVBUF, size);
  }

  @Override
  public int getReceiveBufferSize() throws SocketException {
    return get(StandardSocketOptions.SO_RCVBUF, AbstractConn.MAX_TRANSFER);
  }

  @Override
  public void setKeepAlive(boolean on) throws SocketException {
    set(StandardSocketOptions.SO_KEEPALIVE, on);
  }

  @Override
  public boolean getKeepAlive() throws SocketException {
    return get(StandardSocketOptions.SO_KEEPALIVE, false);
  }

  @Override
  public void setTrafficClass(int trafficClass) throws SocketException {
    checkArgument(trafficClass >= 0 && trafficClass <= 255, "traffic class", trafficClass);
    set(StandardSocketOptions.IP_TOS, trafficClass);
  }

  @Override
  public int getTrafficClass() throws SocketException {
    return get(StandardSocketOptions.IP_TOS, 0);
  }

  @Override
  public void setReuseAddress(boolean on) throws SocketException {
    set(StandardSocketOptions.SO_REUSEADDR, on);
  }

  @Override
  public boolean getReuseAddress() throws SocketException {
    return get(StandardSocketOptions.SO_REUSEADDR, false);
  }

  @Override
  public String toString() {
    return conn.remoteAddress() instanceof InetSocketAddress
        ? "Socket[addr="
            + getInetAddress()
            + ",port="
            + getPort()
            + ",localport="
            + getLocalPort()
            + "]"
        : conn.toString();
  }
}
