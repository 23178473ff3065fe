package io.gmp.net;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** A client that resets while it is in the backlog fails its own connection, and not the accept. */
class ResetBeforeAcceptTest extends Fixture {
  @Test
  void theListenerGoesOn() throws Exception {
    Listener listener = listen(Kind.TCP4);
    try (SocketChannel client = SocketChannel.open(listener.localAddress())) {
      client.setOption(StandardSocketOptions.SO_LINGER, 0);
    }
    Conn next = closeLater(Net.dial(listener.localAddress()));
    Conn accepted = closeLater(listener.accept());
    if (!accepted.remoteAddress().equals(next.localAddress())) { // Some systems drop it unseen.
      assertThrows(SocketException.class, accepted.input()::read);
      accepted = closeLater(listener.accept());
    }
    assertEquals(next.localAddress(), accepted.remoteAddress());
  }

  @Test
  void aRefusedNoDelayIsIgnored() throws Exception {
    var channel = new ResetOnMacOs();
    SocketConn.prepare(channel);
    assertFalse(channel.isBlocking());
  }

  /** There, setting an option on a socket that has been reset fails with EINVAL. */
  private static final class ResetOnMacOs extends SocketChannel {
    ResetOnMacOs() {
      super(null);
    }

    @Override
    public Set<SocketOption<?>> supportedOptions() {
      return Set.of(StandardSocketOptions.TCP_NODELAY);
    }

    @Override
    public <T> SocketChannel setOption(SocketOption<T> name, T value) throws SocketException {
      throw new SocketException("Invalid argument");
    }

    @Override
    protected void implConfigureBlocking(boolean block) {}

    @Override
    protected void implCloseSelectableChannel() {}

    @Override
    public <T> T getOption(SocketOption<T> name) {
      throw new UnsupportedOperationException();
    }

    @Override
    public SocketChannel bind(SocketAddress local) {
      throw new UnsupportedOperationException();
    }

    @Override
    public SocketChannel shutdownInput() {
      throw new UnsupportedOperationException();
    }

    @Override
    public SocketChannel shutdownOutput() {
      throw new UnsupportedOperationException();
    }

    @Override
    public Socket socket() {
      throw new UnsupportedOperationException();
    }

    @Override
    public boolean isConnected() {
      throw new UnsupportedOperationException();
    }

    @Override
    public boolean isConnectionPending() {
      throw new UnsupportedOperationException();
    }

    @Override
    public boolean connect(SocketAddress remote) {
      throw new UnsupportedOperationException();
    }

    @Override
    public boolean finishConnect() {
      throw new UnsupportedOperationException();
    }

    @Override
    public SocketAddress getRemoteAddress() {
      throw new UnsupportedOperationException();
    }

    @Override
    public SocketAddress getLocalAddress() {
      throw new UnsupportedOperationException();
    }

    @Override
    public int read(ByteBuffer target) {
      throw new UnsupportedOperationException();
    }

    @Override
    public long read(ByteBuffer[] targets, int offset, int length) {
      throw new UnsupportedOperationException();
    }

    @Override
    public int write(ByteBuffer source) {
      throw new UnsupportedOperationException();
    }

    @Override
    public long write(ByteBuffer[] sources, int offset, int length) {
      throw new UnsupportedOperationException();
    }
  }
}
