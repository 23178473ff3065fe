package io.gmp.internal.sched;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.jdk.ThreadResidue;

/**
 * One goroutine's life on its {@link Stack}: the thread is made ready, the body runs, and its end
 * is counted and announced. Go calls the last part goexit. All of it runs on that stack.
 */
final class Lifecycle {
  private Lifecycle() {}

  /** Returns whether the thread is fit for another body. */
  static boolean runBody(Stack stack, G g) {
    boolean returned = true;
    try {
      begin(stack, g);
      g.execute();
    } catch (Throwable failure) {
      returned = false; // The likeliest cause of a lock left held.
      fail(g, failure);
    }
    return ThreadResidue.clear(stack.thread) && returned && stack.mayBeReused;
  }

  @SuppressWarnings("ReferenceEquality")
  private static void begin(Stack stack, G g) {
    if (!stack.dedicated) {
      Thread.interrupted();
      if (stack.thread.getContextClassLoader() != g.loader) {
        stack.thread.setContextClassLoader(g.loader);
      }
    }
    String name = g.name();
    if (stack.thread.getName() != name && !(stack.dedicated && name.isEmpty())) {
      stack.thread.setName(name);
    }
    Shutdown shutdown = stack.engine.shutdown;
    // The atomic write orders the store of Stack.g before the read; Shutdown.cancelAll mirrors it.
    if (g.markStarted()) {
      stack.thread.interrupt();
    } else if (shutdown.isCancelling()) {
      g.cancel();
    }
  }

  private static void fail(G g, Throwable failure) {
    if (failure instanceof StackOverflowError) {
      requireNonNull(M.current()).spent = true; // The pages that it touched would stay resident.
    }
    try {
      g.failed(failure);
    } catch (Throwable second) {
      Log.warn("could not report the failure of goroutine " + g.id, second);
    }
  }

  /** Ends {@code g} and binds the next unstarted G, if any. False ends the thread. */
  static boolean finish(Stack stack, G g, boolean clean) {
    M m = requireNonNull(M.current());
    if (stack.lock != null) {
      stack.lock.abandon();
    }
    boolean hasP = m.reenter();
    try {
      if (hasP) {
        m.p.ledger.countFinish();
      } else {
        stack.engine.shutdown.countFinishesWithoutP(1);
      }
      boolean reusable = !g.markDead() && clean && !m.spent && stack.survivesBody();
      stack.g = null;
      g.stack = null;
      g.loader = null;
      announceFinish(g);
      if (Probes.armed()) {
        stack.engine.probes.finished(m, g);
      }
      if (reusable && hasP) {
        takeNext(stack, m);
      }
      return reusable;
    } finally {
      if (hasP) {
        m.guard.leave();
      }
    }
  }

  private static void announceFinish(G g) {
    try {
      g.finished();
    } catch (RuntimeException e) {
      Log.warn("goroutine " + g.id + " could not announce its end", e);
    } finally {
      g.releaseJoiners();
    }
  }

  /** An unstarted G runs here without a switch. One that has a stack is the M's to mount. */
  private static void takeNext(Stack stack, M m) {
    G next = stack.engine.search.pollReady(m.p);
    if (next != null && next.stack == null) {
      stack.bind(next);
      if (Probes.armed()) {
        stack.engine.probes.runs(m, next);
      }
    } else {
      m.handedBack = next;
    }
  }
}
