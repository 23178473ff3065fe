package io.gmp.internal.wait;

/** Where a {@link Waiter} has queued: a list, a channel, or all the channels of a select. */
public interface WaitQueue {
  /** Called before the waiter first parks, with no lock held. If it throws, the wait ends. */
  default void waitBegan() {}

  /** Takes the waiter out; returns false if a waker has chosen it already, and will wake it. */
  boolean withdraw(Waiter waiter);
}
