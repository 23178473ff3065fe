package io.gmp.internal.parallel;

import static io.gmp.internal.timer.Timer.NEVER;

import io.gmp.Body;
import io.gmp.internal.Access;
import io.gmp.internal.jdk.ScopedBindings;
import io.gmp.internal.sched.G;
import io.gmp.internal.sched.Offers;
import io.gmp.internal.sched.SafePoint;
import io.gmp.internal.wait.Join;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A part of a {@code Parallel} call that runs as a goroutine, and fails to that call's caller. */
class Piece extends Offers.Offer {
  private final Body body;

  /** The scoped values of the thread that makes this piece, which waits for it. */
  private final @Nullable Object bindings = ScopedBindings.current();

  private volatile @Nullable Throwable failure;

  Piece(Body body) {
    this.body = body;
  }

  /** Code that can fail only by an interrupt, or unchecked. */
  interface Work extends Body {
    @Override
    void execute() throws InterruptedException;
  }

  /** How every call begins: with a safe point, and by honouring an interrupt. */
  static void checkInterrupt() throws InterruptedException {
    SafePoint.poll();
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
  }

  /** Runs {@code work} on the calling goroutine, or for a plain thread on a new one. */
  static void onGoroutine(Work work) throws InterruptedException {
    if (G.current() != null) {
      work.execute();
    } else {
      spawn(work).join();
    }
  }

  /** Spawns {@code body} at once, on the caller's scheduler. */
  static Piece spawn(Body body) {
    Piece piece = new Piece(propagate(body));
    Access.currentEngine().spawner().spawn(piece);
    return piece;
  }

  static Body propagate(Body body) {
    return (Body) Access.get().propagate(body);
  }

  @Override
  protected final void execute() throws Exception {
    ScopedBindings.enter(bindings);
    try {
      body.execute();
    } finally {
      ScopedBindings.exit(bindings);
    }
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
    FirstFailure failures = new FirstFailure();
    joinAll(List.of(this), failures);
    failures.throwIfAny();
  }

  /**
   * Waits for every piece to end, and records the failures. The caller's interrupt is passed on to
   * all.
   */
  static void joinAll(List<? extends Piece> pieces, FirstFailure failures) {
    int joined = 0;
    try {
      for (; joined < pieces.size() && !failures.callerWasInterrupted(); joined++) {
        Piece piece = pieces.get(joined);
        Join.await(piece, NEVER);
        piece.reportTo(failures);
      }
    } catch (InterruptedException e) {
      failures.addCallers(e);
    }
    if (joined < pieces.size()) {
      stopAll(pieces.subList(joined, pieces.size()), failures);
    }
  }

  private static void stopAll(List<? extends Piece> pieces, FirstFailure failures) {
    pieces.forEach(Piece::cancel);
    for (Piece piece : pieces) {
      Join.awaitUninterruptibly(piece);
      piece.reportTo(failures);
    }
  }

  private void reportTo(FirstFailure failures) {
    Throwable thrown = failure;
    if (thrown == null) {
      return;
    }
    if (thrown instanceof InterruptedException && failures.callerWasInterrupted()) {
      failures.addSuppressedOf(thrown);
    } else {
      failures.add(thrown);
    }
  }
}
