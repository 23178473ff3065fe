package io.gmp.chan;

/** How {@link SendChan#trySend} ended. */
public enum Sent {
  /** A receiver or the buffer took the element. */
  OK,
  /** There was no receiver and no room; the element was not sent. */
  FULL,
  /** The channel is closed; the element was not sent. */
  CLOSED
}
