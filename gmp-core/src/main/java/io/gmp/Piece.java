package io.gmp;

import static io.gmp.internal.timer.Timer.NEVER;

import io.gmp.internal.sched.Offers;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A part of a {@link Parallel} call that runs as a goroutine, and fails to that call's caller. */
class Piece extends Offers.Offer {
  private final Body body;
  private volatile @Nullable Throwable failure;

  Piece(Body body) {
    this.body = body;
  }

  @Override
  protected final void execute() throws Exception {
    body.execute();
  }

  @Override
  protected final void failed(Throwable thrown) {
    failure = thrown;
  }

  @Override
  protected void taken() {}

  final boolean hasFailed() {
    return failure != null;
  }

  /** Waits for the end, whatever happens, and then throws what went wrong. */
  final void join() throws InterruptedException {
    Setbacks setbacks = new Setbacks();
    joinAll(List.of(this), setbacks);
    setbacks.throwIfAny();
  }

  /** Waits for every end and records the failures. The caller's interrupt is passed on to all. */
  static void joinAll(List<? extends Piece> pieces, Setbacks setbacks) {
    int joined = 0;
    try {
      for (; joined < pieces.size() && !setbacks.callerWasInterrupted(); joined++) {
        Piece piece = pieces.get(joined);
        piece.awaitSettled(NEVER);
        piece.reportTo(setbacks);
      }
    } catch (InterruptedException e) {
      setbacks.addCallers(e);
    }
    if (joined < pieces.size()) {
      stopAll(pieces.subList(joined, pieces.size()), setbacks);
    }
  }

  private static void stopAll(List<? extends Piece> pieces, Setbacks setbacks) {
    pieces.forEach(Piece::cancel);
    for (Piece piece : pieces) {
      piece.awaitSettledUninterruptibly();
      piece.reportTo(setbacks);
    }
  }

  private void reportTo(Setbacks setbacks) {
    Throwable thrown = failure;
    if (thrown == null) {
      return;
    }
    if (thrown instanceof InterruptedException && setbacks.callerWasInterrupted()) {
      setbacks.addSuppressedOf(thrown);
    } else {
      setbacks.add(thrown);
    }
  }
}
