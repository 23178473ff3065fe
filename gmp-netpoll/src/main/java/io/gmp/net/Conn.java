package io.gmp.net;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A stream connection; Go's {@code net.Conn}. A call that must wait parks its goroutine, and holds
 * no thread.
 *
 * <p>Any goroutines and threads may share one. Reads take turns, and so do writes, so two writes
 * never interleave. A call can end early in three ways:
 *
 * <ul>
 *   <li>{@link SocketTimeoutException}: its deadline has passed. The connection stays usable.
 *   <li>{@link InterruptedIOException}: the caller is interrupted, and keeps the flag. The
 *       connection stays usable.
 *   <li>{@link ClosedChannelException}: this end was closed.
 * </ul>
 *
 * {@snippet :
 * try (Conn conn = Net.dial(address)) {
 *   conn.output().write(request);
 *   conn.readDeadline(Instant.now().plusSeconds(5));
 *   byte[] reply = conn.input().readAllBytes();
 * }
 * }
 */
public sealed interface Conn extends ByteChannel permits AbstractConn {
  /**
   * Waits for at least one byte, unless {@code target} is full.
   *
   * @return how many bytes were read, or -1 if the peer has finished writing
   */
  @Override
  int read(ByteBuffer target) throws IOException;

  /**
   * Writes all of {@code source}. If that ends early, the buffer's position says how far it got, as
   * does {@link InterruptedIOException#bytesTransferred} after a deadline or an interrupt.
   *
   * @return how many bytes were written
   */
  @Override
  int write(ByteBuffer source) throws IOException;

  /** Returns the reading side as an unbuffered stream. Closing it closes the connection. */
  InputStream input();

  /** Returns the writing side as an unbuffered stream. Closing it closes the connection. */
  OutputStream output();

  /**
   * Makes reads fail from {@code deadline} on, even if there is data, and even one that is already
   * waiting. It holds until the next call; null clears it.
   */
  void readDeadline(@Nullable Instant deadline);

  /** As {@link #readDeadline}, for writes. */
  void writeDeadline(@Nullable Instant deadline);

  /** Returns this end's address, even after a close. */
  SocketAddress localAddress();

  /** Returns the peer's address, even after a close. */
  SocketAddress remoteAddress();

  /**
   * Sets a socket option, such as one of {@link java.net.StandardSocketOptions}.
   *
   * @throws UnsupportedOperationException if this kind of connection does not have it
   */
  <T> Conn setOption(SocketOption<T> option, T value) throws IOException;

  /**
   * Returns the value of a socket option.
   *
   * @throws UnsupportedOperationException if this kind of connection does not have it
   */
  <T> T getOption(SocketOption<T> option) throws IOException;

  /**
   * Closes the writing side alone; Go's {@code CloseWrite}. The peer reads what was written and
   * then the end of the stream. Writes, waiting or later, throw {@link ClosedChannelException}.
   */
  void closeWrite() throws IOException;

  /**
   * Returns this connection as a connected {@link Socket}, for libraries that want one, such as
   * {@code SSLSocketFactory}. Its {@code SO_TIMEOUT} applies to its own reads, beside the deadline.
   */
  Socket asSocket();

  /** Closes the connection and wakes every waiting call. A second close does nothing. */
  @Override
  void close() throws IOException;
}
