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
 *   <li>{@link java.net.SocketTimeoutException}: its deadline has passed. The connection stays
 *       usable.
 *   <li>{@link java.io.InterruptedIOException}: the caller is interrupted, and keeps the flag. The
 *       connection stays usable.
 *   <li>{@link java.nio.channels.ClosedChannelException}: this end was closed.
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
   * does {@link java.io.InterruptedIOException#bytesTransferred} after a deadline or an interrupt.
   *
   * @return how many bytes were written
   */
  @Override
  int write(ByteBuffer source) throws IOException;

  /** {@return the reading side as an unbuffered stream} Closing it closes the connection. */
  InputStream input();

  /** {@return the writing side as an unbuffered stream} Closing it closes the connection. */
  OutputStream output();

  /**
   * Makes reads fail from {@code deadline} on, even if there is data, and even one that is already
   * waiting. It holds until the next call, whatever is done to the system clock.
   *
   * @param deadline the time, or null for none
   */
  void readDeadline(@Nullable Instant deadline);

  /**
   * As {@link #readDeadline}, for writes.
   *
   * @param deadline the time, or null for none
   */
  void writeDeadline(@Nullable Instant deadline);

  /**
   * Sets both {@link #readDeadline} and {@link #writeDeadline}; Go's {@code SetDeadline}.
   *
   * @param deadline the time, or null for none
   */
  void deadline(@Nullable Instant deadline);

  /** {@return this end's address, even after a close} */
  SocketAddress localAddress();

  /** {@return the peer's address, even after a close} */
  SocketAddress remoteAddress();

  /**
   * Sets a socket option.
   *
   * @param <T> the option's type
   * @param option one of {@link java.net.StandardSocketOptions}, for example
   * @param value its new value
   * @return this
   * @throws UnsupportedOperationException if this kind of socket does not have it
   * @throws IOException if the socket is closed, or the OS refuses
   */
  <T> Conn setOption(SocketOption<T> option, T value) throws IOException;

  /**
   * Reads a socket option.
   *
   * @param <T> the option's type
   * @param option one of {@link java.net.StandardSocketOptions}, for example
   * @return its value
   * @throws UnsupportedOperationException if this kind of socket does not have it
   * @throws IOException if the socket is closed, or the OS refuses
   */
  <T> T getOption(SocketOption<T> option) throws IOException;

  /**
   * Closes the writing side alone; Go's {@code CloseWrite}. The peer reads what was written and
   * then the end of the stream. Writes, waiting or later, throw {@link
   * java.nio.channels.ClosedChannelException}.
   *
   * @throws IOException if the connection is closed or has failed
   */
  void closeWrite() throws IOException;

  /**
   * {@return this connection as a connected Socket} It is for libraries that want one, such as
   * {@code SSLSocketFactory}. Its {@code SO_TIMEOUT} applies to its own reads, beside the deadline.
   */
  Socket asSocket();

  /** Closes the connection and wakes every waiting call. A second close does nothing. */
  @Override
  void close() throws IOException;
}
