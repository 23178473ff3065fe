package io.gmp.internal.sched;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.jdk.Log;
import io.gmp.internal.jdk.ThreadResidue;

/**
 * What a {@link Stack}'s virtual thread does. It prepares the thread, runs a goroutine's body,
 * counts and announces its end (Go's goexit), and takes the next unstarted goroutine from the P.
 * When there is none it yields, and its M caches the stack.
 */
final class BodyLoop implements Runnable {
  private final Stack stack;

  BodyLoop(Stack stack) {
    this.stack = stack;
  }

  /** Returns, and so ends the thread, if the stack is resumed without a goroutine. */
  @Override
  @SuppressWarnings("UnusedVariable")
  public void run() {
    if (stack.dedicated) {
      stack.register(); // Not sooner: a close must never resume a thread whose start was rejected.
    }
    for (G g = stack.g; g != null; g = stack.g) {
      boolean clean = runBody(g);
      if (!finish(g, clean)) {
        return;
      }
      if (stack.g == null) {
        g = null; // An interpreted frame would keep the goroutine's result reachable.
        awaitNextGoroutine();
      }
    }
  }

  /** Returns whether the thread is fit for another body. */
  private boolean runBody(G g) {
    boolean returned = true;
    try {
      begin(g);
      if (Lanes.armed()) {
        checkAdmitted(g);
        checkCap(g);
      }
      if (Extras.isLabelled(g)) {
        stack.engine.probes.labelled(g);
      }
      g.execute();
    } catch (Throwable failure) {
      returned = false; // It may have left a lock held, which the next body would then own.
      fail(g, failure);
    }
    if (Extras.isLabelled(g)) {
      stack.engine.probes.labelledBodyEnded();
    }
    return ThreadResidue.clear(stack.thread) && returned && stack.mayBeReused;
  }

  @SuppressWarnings("ReferenceEquality")
  private void begin(G g) {
    Thread thread = stack.thread;
    if (!stack.dedicated) {
      Thread.interrupted();
      if (thread.getContextClassLoader() != g.inherited) {
        thread.setContextClassLoader(g.loader());
      }
    }
    String name = g.name();
    if (thread.getName() != name && !(stack.dedicated && (stack.adopted || name.isEmpty()))) {
      thread.setName(name);
    }
    GoroutineCount goroutines = stack.engine.goroutines;
    // The atomic write orders the store of Stack.g before the read of the flag. A close sets the
    // flag and then reads each Stack.g, so at least one of the two cancels this goroutine.
    if (g.markStarted()) {
      thread.interrupt();
    } else if (goroutines.isCancelling()) {
      g.cancel();
    }
  }

  private static void checkAdmitted(G g) throws Throwable {
    Throwable refusal = g.refusal();
    if (refusal != null) {
      throw refusal;
    }
  }

  /** The M may have blocked, and so lost its P, while it prepared the thread. */
  private void checkCap(G g) {
    if (stack.engine.lanes.queuing(g).isCapped()) {
      SafePoint.poll();
    }
  }

  private static void fail(G g, Throwable failure) {
    if (failure instanceof StackOverflowError) {
      // The pages that the overflow touched stay resident for as long as the M's thread lives.
      requireNonNull(M.current()).exitAfterGoroutine = true;
    }
    try {
      g.failed(failure);
    } catch (Throwable second) {
      warnUnreported(g, second);
    }
  }

  private static void warnUnreported(G g, Throwable cause) {
    try {
      Log.warn("could not report the failure of goroutine " + g.id, cause);
    } catch (OutOfMemoryError e) {
      // The goroutine must still end, or its joiners would wait for ever.
    }
  }

  /** Ends {@code g} and binds the next unstarted G, if any. Returns false to end the thread. */
  private boolean finish(G g, boolean clean) {
    Stack own = stack;
    M m = requireNonNull(M.current());
    if (own.lock != null) {
      own.lock.abandon();
    }
    if (Accounting.armed()) {
      m.meter.stop(g);
    }
    boolean hasP = m.reenter();
    try {
      if (hasP) {
        m.p.counts.countFinish();
      } else {
        m.engine.goroutines.countFinishesWithoutP(1);
      }
      Membership membership = Lanes.armed() ? g.membership() : null;
      if (membership != null) {
        membership.endAll(); // Before a joiner can see the end, and enter again.
      }
      boolean reusable = !g.markDead() && clean && !m.exitAfterGoroutine && own.countBody();
      own.g = null;
      g.stack = null;
      g.forgetInherited();
      announceFinish(g);
      if (Probes.armed()) {
        m.probes.finished(m, g);
      }
      if (reusable && hasP) {
        takeNext(own, m);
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

  /** An unstarted G runs here, with no switch. One that has a stack goes back to the M to mount. */
  private static void takeNext(Stack own, M m) {
    G next = m.findRunnable.poll(m.p);
    if (next != null && next.stack == null) {
      own.g = next;
      next.stack = own;
      if (Accounting.armed()) {
        m.meter.start(next);
      }
      if (Probes.armed()) {
        m.probes.runs(m, next);
      }
    } else {
      m.handedBack = next;
    }
  }

  /** Yields rather than parks: the JDK then keeps the thread runnable, and needs no unpark. */
  @SuppressWarnings("ThreadPriorityCheck")
  private void awaitNextGoroutine() {
    stack.thread.setContextClassLoader(null);
    try {
      Thread.yield();
    } catch (OutOfMemoryError e) {
      // The thread ends instead. An uncaught-exception handler could park it with no goroutine.
    }
  }
}
