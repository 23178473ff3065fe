package io.gmp.internal.weave;

import java.io.IOException;

/** Weaving would break a jar. The message tells the user why, and what to do instead. */
final class Refusal extends IOException {
  private static final long serialVersionUID = 1;

  Refusal(String reason) {
    super(reason);
  }

  Refusal(String reason, Throwable cause) {
    super(reason, cause);
  }
}
