package io.gmp.internal.chan;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** One case of a {@link Selector}, and its own place in the channel's queue. */
public final class Arm extends Sudog {
  final Channel<?> channel;
  final boolean sends;
  final int index;
  private final Selector selector;
  private boolean enabled = true;

  /** Whether this arm is part of the current wait: fixed before locking, whatever misuse does. */
  boolean inWait;

  Arm(Selector selector, int index, Channel<?> channel, boolean sends) {
    this.selector = selector;
    this.index = index;
    this.channel = channel;
    this.sends = sends;
  }

  /** Returns whether the arm may be chosen. */
  public boolean isEnabled() {
    return enabled;
  }

  /** Lets the arm be chosen, or not. */
  public void setEnabled(boolean value) {
    selector.checkIdle();
    enabled = value;
  }

  /** Gives a send arm its element. */
  public void offer(Object value) {
    selector.checkIdle();
    element = value;
  }

  /** Returns what a chosen receive arm got, or what a send arm has yet to send. */
  public @Nullable Object element() {
    return element;
  }

  /** Returns whether the latest select chose this arm. */
  public boolean isChosen() {
    return selector.chosen() == index;
  }

  boolean isActive() {
    return enabled && (!sends || element != null);
  }

  @Override
  boolean claim() {
    return selector.decide(index);
  }

  @Override
  void wake() {
    selector.wake();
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
