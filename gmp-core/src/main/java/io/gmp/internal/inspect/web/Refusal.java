package io.gmp.internal.inspect.web;

/** Why a request is not served. The client is sent the message. */
@SuppressWarnings("serial")
final class Refusal extends Exception {
  private final int status;

  Refusal(int status, String message) {
    super(message, null, false, false);
    this.status = status;
  }

  Reply reply() {
    return Reply.error(status, String.valueOf(getMessage()));
  }
}
