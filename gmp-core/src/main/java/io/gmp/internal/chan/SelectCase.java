package io.gmp.internal.chan;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** One case of a {@link SelectOp}, and its own place in the channel's queue. */
public final class SelectCase extends Sudog {
  final Channel<?> channel;
  final boolean sends;
  final int index;
  private final SelectOp select;
  private boolean enabled = true;

  /** Whether this case is part of the current wait: fixed before locking, whatever misuse does. */
  boolean inWait;

  /** The waiter that {@link Channel#tryLocked} has claimed, until {@link #wakePeer}. */
  @Nullable Sudog peer;

  SelectCase(SelectOp select, int index, Channel<?> channel, boolean sends) {
    this.select = select;
    this.index = index;
    this.channel = channel;
    this.sends = sends;
  }

  /** Returns how many cases were added before this one. */
  public int index() {
    return index;
  }

  /** Returns whether the case may be chosen. */
  public boolean isEnabled() {
    return enabled;
  }

  /** Lets the case be chosen, or not. */
  public void setEnabled(boolean value) {
    select.checkIdle();
    enabled = value;
  }

  /** Gives a send case its element. */
  public void offer(Object value) {
    select.checkIdle();
    element = value;
  }

  /** Returns what a chosen receive case got, or what a send case has yet to send. */
  public @Nullable Object element() {
    return element;
  }

  /** Returns whether the latest select chose this case. */
  public boolean isChosen() {
    return select.chosen() == index;
  }

  boolean isActive() {
    return enabled && (!sends || element != null);
  }

  @Override
  boolean claim() {
    return select.decide(index);
  }

  @Override
  void wake() {
    select.wake();
  }

  /** Follows a successful {@link Channel#tryLocked}, once no lock is held. */
  void wakePeer() {
    Sudog claimed = peer;
    if (claimed != null) {
      peer = null;
      claimed.wake();
    }
  }

  /** Completes the operation if that needs no wait, leaving the element as a wait would. */
  boolean tryNow() {
    return sends ? trySend() : tryReceive();
  }

  private boolean trySend() {
    if (!channel.mayBeReady(true)) {
      return false;
    }
    Channel.Outcome outcome = channel.trySend(requireNonNull(element));
    if (outcome == Channel.Outcome.SENT) {
      element = null;
    }
    return outcome != Channel.Outcome.FULL;
  }

  @SuppressWarnings("ReferenceEquality")
  private boolean tryReceive() {
    channel.refresh();
    if (!channel.mayBeReady(false)) {
      return false;
    }
    Object received = channel.receiveOrQueue(null);
    if (received == Channel.EMPTY) {
      return false;
    }
    element = received;
    return true;
  }
}
