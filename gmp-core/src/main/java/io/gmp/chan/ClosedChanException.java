package io.gmp.chan;

/** Thrown where Go panics: by a send on a closed channel, and by a second close. */
public final class ClosedChanException extends IllegalStateException {
  private static final long serialVersionUID = 1;

  private ClosedChanException(String message) {
    super(message);
  }

  static ClosedChanException onSend() {
    return new ClosedChanException("send on closed channel");
  }

  static ClosedChanException onClose() {
    return new ClosedChanException("close of closed channel");
  }
}
