package io.gmp.net.internal;

import io.gmp.internal.jdk.Headroom;
import io.gmp.internal.jdk.VirtualThreads;
import io.gmp.internal.sched.Gate;
import io.gmp.internal.sched.WaitReason;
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
 * A non-blocking channel and its place in a poller. It joins the poller of the first scheduler that
 * waits for it, and moves to another if that scheduler closes.
 *
 * <p>Every call on the channel must be made {@linkplain VirtualThreads#pin pinned}. The polling M
 * takes the channel's locks to release it, and must never queue behind an unmounted goroutine.
 */
public final class Descriptor {
  private static final int INPUT_OPS = SelectionKey.OP_READ | SelectionKey.OP_ACCEPT;

  /** Always together: a Selector that watches for only one spins when the other applies. */
  private static final int OUTPUT_OPS = SelectionKey.OP_WRITE | SelectionKey.OP_CONNECT;

  private final SelectableChannel channel;
  private final Side input;
  private final Side output;
  private final AtomicReference<@Nullable SelectorPoller> poller = new AtomicReference<>();
  private final AtomicBoolean closing = new AtomicBoolean();

  /** Set to ask the poller to let go of the channel; opened when it has. */
  private volatile @Nullable Gate released;

  // For the polling thread alone.
  private @Nullable SelectionKey key;
  private int watchedOps;

  private final class Side extends Interest {
    Side(String operation) {
      super(operation);
    }

    @Override
    void tellPoller() throws IOException {
      SelectorPoller current = poller.get();
      (current != null ? current : join(SelectorPoller.current())).submit(Descriptor.this);
    }
  }

  /** Wraps a non-blocking channel; the two names are for error messages. */
  public Descriptor(SelectableChannel channel, String reading, String writing) {
    this.channel = channel;
    input = new Side(reading);
    output = new Side(writing);
  }

  /** Returns the side that reads, receives or accepts. */
  public Direction input() {
    return input;
  }

  /** Returns the side that writes, sends or connects. */
  public Direction output() {
    return output;
  }

  /** Joins {@code offered}, unless another poller came first. Returns the one that did. */
  SelectorPoller join(SelectorPoller offered) {
    SelectorPoller earlier = poller.compareAndExchange(null, offered);
    return earlier == null ? offered : earlier;
  }

  /** Returns whether the caller's own scheduler is watching for input, so that asking is free. */
  public boolean isInputWatched() {
    SelectorPoller current = poller.get();
    return current != null && input.isArmed() && current.servesCaller();
  }

  /**
   * Wakes all waiters and closes the channel. The OS's descriptor goes at the next poll.
   *
   * @return false if somebody else already has
   */
  public boolean close() throws IOException {
    if (!closeSides()) {
      return false;
    }
    try {
      closeChannel();
    } finally {
      release();
    }
    return true;
  }

  /**
   * As {@link #close}, but returns with the address free. The poller lets go first, so that the
   * caller ends the channel and the polling thread does not. For a datagram channel that takes the
   * monitor of the JDK's cleaner, where a goroutine that needs the poller's P may be first in line.
   */
  public boolean closeAndWait() throws IOException {
    if (!closeSides()) {
      return false;
    }
    try {
      release().awaitUninterruptibly(WaitReason.IO_WAIT);
    } finally {
      closeChannel();
    }
    return true;
  }

  private boolean closeSides() {
    Headroom.ensure();
    if (!closing.compareAndSet(false, true)) {
      return false;
    }
    input.close();
    output.close();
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

  private Gate release() {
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

  /** Returns whether the next select will release the channel. */
  boolean isClosed() {
    return released != null;
  }

  /** The polling thread, when no Selector holds the channel any more. */
  void markReleased() {
    Gate gate = released;
    if (gate != null) {
      gate.open();
    }
  }

  /**
   * The polling thread. Makes {@code selector} watch what is armed.
   *
   * @return 1 if it has begun to watch this channel, -1 if it has stopped, and otherwise 0
   */
  int update(Selector selector) {
    SelectionKey current = key != null && selector.equals(key.selector()) ? key : null;
    int before = current == null ? 0 : watchedOps;
    int wanted = (input.isArmed() ? INPUT_OPS : 0) | (output.isArmed() ? OUTPUT_OPS : 0);
    boolean leaving = isClosed();
    int ops = !leaving && channel.isOpen() ? wanted & channel.validOps() : 0;
    try {
      if (current == null && ops != 0) {
        key = channel.register(selector, ops, this);
      } else if (current != null && leaving) {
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

  /** The polling thread. Returns whether it disarmed something, and so must {@link #update}. */
  boolean report(int readyOps, boolean blocking) {
    boolean disarmed = (readyOps & INPUT_OPS) != 0 && input.report(blocking);
    return ((readyOps & OUTPUT_OPS) != 0 && output.report(blocking)) || disarmed;
  }

  /** Makes the waiters try again, and arm again if they must. */
  void disarm() {
    input.disarm();
    output.disarm();
  }

  /** Any thread. Leaves a poller whose Selector has closed. */
  void leave(SelectorPoller closed) {
    if (poller.compareAndSet(closed, null)) {
      disarm();
      markReleased();
    }
  }
}
