package io.gmp.net.internal;

import io.gmp.internal.jdk.Headroom;
import io.gmp.internal.jdk.VirtualThreads;
import io.gmp.internal.wait.Gate;
import io.gmp.internal.wait.WaitReason;
import java.io.IOException;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A non-blocking channel, its two {@link Direction}s, and its registration with a poller. It
 * attaches to the poller of the first scheduler that waits for it, and to another if that closes.
 *
 * <p>A direction is <em>armed</em> while the poller watches it, or has been asked to. Changing what
 * a Selector watches costs a system call, so a direction stays armed between waits. But a Selector
 * reports a channel for as long as it is ready, so the poller disarms a direction whose signal
 * nobody consumes. Otherwise it would spin.
 *
 * <p>No wake-up is lost. A waiter arms before each wait, and consumes signals only after it. The
 * poller disarms first and signals second. So a waiter that skipped arming, just before the poller
 * disarmed, gets that signal, tries again, and arms.
 *
 * <p>Every call on the channel must be made {@linkplain VirtualThreads#pin pinned}. The polling M
 * takes the channel's locks to release it, and must never queue behind an unmounted goroutine.
 *
 * <p>Only tests extend this class, to replace {@link #submitToPoller}.
 */
public class Descriptor {
  private static final int INPUT_OPS = SelectionKey.OP_READ | SelectionKey.OP_ACCEPT;

  /** Watched together, since a Selector that watches for only one spins when the other applies. */
  private static final int OUTPUT_OPS = SelectionKey.OP_WRITE | SelectionKey.OP_CONNECT;

  /** How many non-blocking polls may find a signal unconsumed before its direction is disarmed. */
  private static final int MAX_REPEATS = 32;

  private final SelectableChannel channel;
  private final Interest input;
  private final Interest output;
  private final AtomicReference<@Nullable SelectorPoller> poller = new AtomicReference<>();
  private final AtomicBoolean closing = new AtomicBoolean();

  /** Set by a close, to ask the poller to deregister the channel. Opened once it has. */
  private volatile @Nullable Gate released;

  // Only the polling thread uses these.
  private @Nullable SelectionKey key;
  private int watchedOps;

  /** The poller's state for one direction. */
  private static final class Interest {
    final Direction direction;
    volatile boolean armed;

    /** Polls that have found the last signal unconsumed. Only the polling thread uses it. */
    private int repeats;

    Interest(Direction direction) {
      this.direction = direction;
    }

    /** Signals that the channel is ready. Returns whether it also disarmed. */
    boolean report(boolean blocking) {
      if (direction.trySignal()) {
        repeats = 0;
        return false;
      }
      if (!blocking && ++repeats < MAX_REPEATS) {
        return false;
      }
      disarm();
      return true;
    }

    void disarm() {
      armed = false;
      direction.signal();
    }
  }

  /** Wraps a non-blocking channel; the two names are for error messages. */
  public Descriptor(SelectableChannel channel, String reading, String writing) {
    this(
        channel,
        new Direction(reading, WaitReason.IO_WAIT),
        new Direction(writing, WaitReason.IO_WAIT));
  }

  Descriptor(SelectableChannel channel, Direction input, Direction output) {
    this.channel = channel;
    this.input = new Interest(input);
    this.output = new Interest(output);
  }

  /** Returns the side that reads, receives or accepts. */
  public final Direction input() {
    return input.direction;
  }

  /** Returns the side that writes, sends or connects. */
  public final Direction output() {
    return output.direction;
  }

  /** Waits until a read, receive or accept that would have blocked is worth trying again. */
  public final void awaitInput(long callDeadline) throws IOException {
    await(input, callDeadline);
  }

  /** Waits until a write, send or connect that would have blocked is worth trying again. */
  public final void awaitOutput(long callDeadline) throws IOException {
    await(output, callDeadline);
  }

  private void await(Interest interest, long callDeadline) throws IOException {
    if (!interest.armed) {
      arm(interest);
    }
    interest.direction.await(callDeadline);
  }

  private void arm(Interest interest) throws IOException {
    Headroom.ensure();
    interest.armed = true;
    try {
      submitToPoller();
    } catch (IOException | RuntimeException | Error e) {
      interest.armed = false;
      throw e;
    }
  }

  /** Asks the poller to call {@link #update}. Opening a poller may park the caller. */
  void submitToPoller() throws IOException {
    SelectorPoller current = poller.get();
    (current != null ? current : attach(SelectorPoller.current())).submit(this);
  }

  /** Attaches to {@code offered}, unless another poller came first. Returns the attached one. */
  final SelectorPoller attach(SelectorPoller offered) {
    SelectorPoller earlier = poller.compareAndExchange(null, offered);
    return earlier == null ? offered : earlier;
  }

  /** Returns the selection operations of the directions that are armed. */
  final int armedOps() {
    return (input.armed ? INPUT_OPS : 0) | (output.armed ? OUTPUT_OPS : 0);
  }

  /**
   * Called by the polling thread. Makes {@code selector} watch the directions that are armed.
   *
   * @return 1 if it has begun to watch this channel, -1 if it has stopped, and otherwise 0
   */
  final int update(Selector selector) {
    SelectionKey current = key != null && selector.equals(key.selector()) ? key : null;
    int before = current == null ? 0 : watchedOps;
    int wanted = armedOps();
    boolean releasing = isClosed();
    int ops = !releasing && channel.isOpen() ? wanted & channel.validOps() : 0;
    try {
      if (current == null && ops != 0) {
        key = channel.register(selector, ops, this);
      } else if (current != null && releasing) {
        current.cancel();
      } else if (current != null && current.isValid()) {
        current.interestOps(ops);
      }
      watchedOps = ops;
    } catch (ClosedChannelException | CancelledKeyException closedMeanwhile) {
      watchedOps = 0;
    }
    return Integer.signum(watchedOps) - Integer.signum(before);
  }

  /**
   * Called by the polling thread for a ready channel. Returns true if it disarmed a direction; the
   * caller must then {@link #update}.
   */
  final boolean report(int readyOps, boolean blocking) {
    boolean disarmed = (readyOps & INPUT_OPS) != 0 && input.report(blocking);
    return ((readyOps & OUTPUT_OPS) != 0 && output.report(blocking)) || disarmed;
  }

  /** Returns whether a reader that {@code readyOps} would wake has been woken, and has not run. */
  final boolean isRepeat(int readyOps) {
    return (readyOps & INPUT_OPS) != 0 && input.direction.isWaking();
  }

  /** Makes the waiters try again, and arm again if they still have to wait. */
  final void disarm() {
    input.disarm();
    output.disarm();
  }

  /** Detaches from a poller whose Selector has closed. Any thread may call it. */
  final void detach(SelectorPoller closed) {
    if (poller.compareAndSet(closed, null)) {
      disarm();
      markReleased();
    }
  }

  /** Wakes all waiters and closes the channel. The next poll frees the OS's descriptor. */
  public final void close() throws IOException {
    if (closeDirections()) {
      try {
        closeChannel();
      } finally {
        requestRelease();
      }
    }
  }

  /**
   * As {@link #close}, but returns with the address free. It has the poller deregister the channel
   * before closing it, so that the polling thread never frees the OS's descriptor. For a datagram
   * channel that takes the monitor of the JDK's cleaner, and could deadlock: the monitor's next
   * owner may be a goroutine that needs the polling thread's P.
   *
   * @return false if somebody else has already closed it
   */
  public final boolean closeAndWait() throws IOException {
    if (!closeDirections()) {
      return false;
    }
    try {
      requestRelease().awaitUninterruptibly(WaitReason.IO_WAIT);
    } finally {
      closeChannel();
    }
    return true;
  }

  private boolean closeDirections() {
    Headroom.ensure();
    if (!closing.compareAndSet(false, true)) {
      return false;
    }
    input.direction.close();
    output.direction.close();
    return true;
  }

  private void closeChannel() throws IOException {
    VirtualThreads.pin();
    try {
      channel.close();
    } finally {
      VirtualThreads.unpin();
    }
  }

  private Gate requestRelease() {
    Gate gate = new Gate();
    released = gate;
    SelectorPoller current = poller.get();
    if (current == null) {
      gate.open();
    } else {
      current.submit(this);
    }
    return gate;
  }

  /** Returns whether a close has asked the poller to deregister the channel. */
  final boolean isClosed() {
    return released != null;
  }

  /** Called once no Selector holds the channel any more. */
  final void markReleased() {
    Gate gate = released;
    if (gate != null) {
      gate.open();
    }
  }
}
