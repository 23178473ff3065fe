package io.gmp.net;

import static io.gmp.internal.timer.Timer.NEVER;

import io.gmp.internal.wait.Deadlines;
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
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Conn} as a connected {@link Socket}. It has no {@link SocketImpl}, so it overrides every
 * method. Where a pipe or a Unix domain socket lacks a TCP option, setting it does nothing, since
 * libraries set them unasked.
 */
@SuppressWarnings("UnsynchronizedOverridesSynchronized")
final class ConnSocket extends Socket {
  private static final InetSocketAddress NO_IP =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

  private final AbstractConn conn;
  private final InputStream input = new Input();
  private final OutputStream output = new Output();
  private volatile int timeoutMillis;
  private volatile boolean inputShutdown;

  private ConnSocket(AbstractConn conn) throws SocketException {
    super((SocketImpl) null);
    this.conn = conn;
  }

  static Socket of(AbstractConn conn) {
    try {
      return new ConnSocket(conn);
    } catch (SocketException e) {
      throw new AssertionError("Socket(SocketImpl) does no I/O", e);
    }
  }

  private final class Input extends InputStream {
    @Override
    public int read() throws IOException {
      try {
        return inputShutdown ? -1 : conn.readByte(callDeadline());
      } catch (ClosedChannelException e) {
        throw closed(e);
      }
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      try {
        return inputShutdown ? -1 : conn.read(bytes, offset, length, callDeadline());
      } catch (ClosedChannelException e) {
        throw closed(e);
      }
    }

    private long callDeadline() {
      int millis = timeoutMillis;
      return millis == 0 ? NEVER : Deadlines.after(TimeUnit.MILLISECONDS.toNanos(millis));
    }

    @Override
    public void close() throws IOException {
      conn.close();
    }
  }

  private final class Output extends OutputStream {
    @Override
    public void write(int value) throws IOException {
      try {
        conn.output().write(value);
      } catch (ClosedChannelException e) {
        throw closed(e);
      }
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      try {
        conn.output().write(bytes, offset, length);
      } catch (ClosedChannelException e) {
        throw closed(e);
      }
    }

    @Override
    public void close() throws IOException {
      conn.close();
    }
  }

  private static SocketException closed(@Nullable Throwable cause) {
    return new SocketException("Socket closed", cause);
  }

  private void ensureOpen() throws SocketException {
    if (isClosed()) {
      throw closed(null);
    }
  }

  @Override
  public InputStream getInputStream() throws IOException {
    ensureOpen();
    return input;
  }

  @Override
  public OutputStream getOutputStream() throws IOException {
    ensureOpen();
    return output;
  }

  @Override
  public void connect(SocketAddress endpoint, int timeout) throws IOException {
    throw new SocketException("Already connected");
  }

  @Override
  public void bind(@Nullable SocketAddress local) throws IOException {
    throw new SocketException("Already bound");
  }

  @Override
  public void sendUrgentData(int data) throws IOException {
    throw new SocketException("Urgent data not supported");
  }

  @Override
  public void shutdownInput() throws IOException {
    ensureOpen();
    inputShutdown = true;
    conn.closeRead();
  }

  @Override
  public void shutdownOutput() throws IOException {
    ensureOpen();
    conn.closeWrite();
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
    return inputShutdown;
  }

  @Override
  public boolean isOutputShutdown() {
    return conn.out.isClosed();
  }

  @Override
  public InetSocketAddress getLocalSocketAddress() {
    return conn.localAddress() instanceof InetSocketAddress ip ? ip : NO_IP;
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
    if (millis < 0) {
      throw new IllegalArgumentException("negative timeout: " + millis);
    }
    timeoutMillis = millis;
  }

  @Override
  public int getSoTimeout() throws SocketException {
    ensureOpen();
    return timeoutMillis;
  }

  @Override
  public Set<SocketOption<?>> supportedOptions() {
    return conn.supportedOptions();
  }

  @Override
  public <T> Socket setOption(SocketOption<T> option, T value) throws IOException {
    ensureOpen();
    conn.setOption(option, value);
    return this;
  }

  @Override
  public <T> T getOption(SocketOption<T> option) throws IOException {
    ensureOpen();
    return conn.getOption(option);
  }

  private <T> void set(SocketOption<T> option, T value) throws SocketException {
    ensureOpen();
    try {
      if (supportedOptions().contains(option)) {
        conn.setOption(option, value);
      }
    } catch (IOException e) {
      throw new SocketException(e.getMessage(), e);
    }
  }

  private <T> T get(SocketOption<T> option, T ifUnsupported) throws SocketException {
    ensureOpen();
    try {
      return supportedOptions().contains(option) ? conn.getOption(option) : ifUnsupported;
    } catch (IOException e) {
      throw new SocketException(e.getMessage(), e);
    }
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
    set(StandardSocketOptions.SO_LINGER, on ? seconds : -1);
  }

  @Override
  public int getSoLinger() throws SocketException {
    return get(StandardSocketOptions.SO_LINGER, -1);
  }

  @Override
  public void setSendBufferSize(int size) throws SocketException {
    set(StandardSocketOptions.SO_SNDBUF, size);
  }

  @Override
  public int getSendBufferSize() throws SocketException {
    return get(StandardSocketOptions.SO_SNDBUF, AbstractConn.MAX_TRANSFER);
  }

  @Override
  public void setReceiveBufferSize(int size) throws SocketException {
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
  public void setOOBInline(boolean on) throws SocketException {
    if (on) {
      throw new SocketException("Urgent data not supported");
    }
  }

  @Override
  public boolean getOOBInline() {
    return false;
  }

  @Override
  public String toString() {
    return conn.toString();
  }
}
