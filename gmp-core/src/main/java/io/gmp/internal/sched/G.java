package io.gmp.internal.sched;

import static io.gmp.internal.timer.Timer.NEVER;

import io.gmp.internal.concurrent.Fields;
import io.gmp.internal.jdk.Headroom;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * A goroutine. A subclass supplies the body and is also the user's handle, so that a spawn is one
 * object. Until it first runs, a G has no {@link Stack}.
 *
 * <p>Start, cancel and finish each set a bit of {@link #status} atomically, so each learns whether
 * the others came first. A cancel before the start leaves the interrupt to the starter. A cancel
 * before the finish makes the finisher retire the stack, so the interrupt, however late it lands,
 * finds no next user. A cancel after the finish does nothing.
 */
public abstract class G {
  /** Go's goroutine states. */
  public enum Phase {
    IDLE,
    RUNNABLE,
    RUNNING,
    SYSCALL,
    WAITING,
    DEAD
  }

  private static final int STARTED = 1;
  private static final int CANCELLED = 2;
  private static final int ABANDONED = 4;
  private static final int DEAD = 8;

  private static final boolean MULTICORE = Runtime.getRuntime().availableProcessors() > 1;

  private static final VarHandle STATUS =
      Fields.handle(MethodHandles.lookup(), "status", int.class);
  private static final VarHandle JOINERS =
      Fields.handle(MethodHandles.lookup(), "joiners", Gate.class);

  private volatile int status;
  private volatile @Nullable Gate joiners;

  // Written by the spawner before the G is queued.
  long id;
  long parentId;
  @Nullable ClassLoader loader = Thread.currentThread().getContextClassLoader();

  /** Written by whoever dequeued the G: set before it starts, cleared after it finishes. */
  @Nullable Stack stack;

  /** The next G in a {@link GList}. */
  @Nullable G link;

  /** Creates a goroutine with the caller's context class loader. */
  protected G() {}

  /** Runs the body, on the goroutine's own stack. */
  protected abstract void execute() throws Throwable;

  /** Deals with what escaped {@link #execute}, still on that stack. May run user code. */
  protected abstract void failed(Throwable failure);

  /**
   * Runs last, once the goroutine no longer counts as live. This is runtime code: it may wake
   * goroutines, but must not block, reach a safe point or run user code.
   */
  protected void finished() {}

  /** Returns the user's code, which tells a dump who created the goroutine; null after the end. */
  protected @Nullable Object body() {
    return null;
  }

  /** Returns the name given at the spawn, or the empty string. */
  public String name() {
    return "";
  }

  /** Returns the id, unique within the scheduler; 0 until spawned. */
  public final long id() {
    return id;
  }

  /** Returns the spawning goroutine's id, or 0 if the spawn came from outside the scheduler. */
  public final long parentId() {
    return parentId;
  }

  /** Returns a snapshot of the state. */
  public final Phase phase() {
    Stack current = stack;
    Phase phase = current == null ? Phase.RUNNABLE : current.phase();
    VarHandle.acquireFence(); // If the stack has moved on to another G, this one reads as dead.
    return isDead() ? Phase.DEAD : phase;
  }

  final boolean isStarted() {
    return (status & STARTED) != 0;
  }

  /** Returns whether the goroutine has finished. */
  public final boolean isDead() {
    return (status & DEAD) != 0;
  }

  /** Returns whether an interrupt was asked for before the goroutine finished. */
  public final boolean wasCancelled() {
    return (status & CANCELLED) != 0;
  }

  /** Returns whether {@link #abandon} succeeded. */
  public final boolean isAbandoned() {
    return (status & ABANDONED) != 0;
  }

  /** Returns whether joiners need not wait: the goroutine is dead or abandoned. */
  public final boolean isSettled() {
    return (status & (DEAD | ABANDONED)) != 0;
  }

  /** Interrupts this goroutine and never another, now or when it starts. */
  public final void cancel() {
    Headroom.ensure();
    mark(CANCELLED, DEAD);
  }

  /** Releases joiners ahead of the finish; returns false if the goroutine had already settled. */
  protected final boolean abandon(boolean interrupt) {
    Headroom.ensure();
    if (!mark(interrupt ? ABANDONED | CANCELLED : ABANDONED, DEAD | ABANDONED)) {
      return false;
    }
    releaseJoiners();
    return true;
  }

  private boolean mark(int bits, int unless) {
    int before;
    do {
      before = status;
      if ((before & unless) != 0) {
        return false;
      }
    } while (!STATUS.compareAndSet(this, before, before | bits));
    if ((bits & CANCELLED) != 0 && (before & STARTED) != 0) {
      Stack current = stack;
      if (current != null) {
        current.thread.interrupt();
      }
    }
    return true;
  }

  /** Marks the start; true obliges the caller to set its own interrupt flag. */
  final boolean markStarted() {
    return ((int) STATUS.getAndAdd(this, STARTED) & CANCELLED) != 0;
  }

  /** Marks the finish; true obliges the caller to retire the stack. */
  final boolean markDead() {
    return ((int) STATUS.getAndAdd(this, DEAD) & CANCELLED) != 0;
  }

  /** Follows a write of {@link #status}; pairs with the read after the gate is installed. */
  final void releaseJoiners() {
    Gate gate = joiners;
    if (gate != null) {
      gate.open();
    }
  }

  /** Waits until {@link #isSettled}; returns false if the {@link Clock} deadline came first. */
  public final boolean awaitSettled(long deadline) throws InterruptedException {
    Headroom.ensure();
    Preemption.poll();
    Gate gate = gateUnlessSettled(deadline);
    return gate == null || gate.await(WaitReason.JOIN, deadline);
  }

  /** Waits until {@link #isSettled}, and keeps the interrupt flag. */
  public final void awaitSettledUninterruptibly() {
    Gate gate = gateUnlessSettled(NEVER);
    if (gate != null) {
      gate.awaitUninterruptibly(WaitReason.JOIN);
    }
  }

  private @Nullable Gate gateUnlessSettled(long deadline) {
    if (isSettled()) {
      return null;
    }
    if (deadline == NEVER && equals(Engine.currentGoroutine())) {
      throw new IllegalStateException("a goroutine cannot wait for its own end");
    }
    return M.current() == null && settlesSoon(deadline) ? null : installGate();
  }

  /** Returns the gate that {@link #releaseJoiners} will open, or null if there is no need. */
  final @Nullable Gate installGate() {
    if (joiners == null) {
      JOINERS.compareAndSet(this, null, new Gate());
    }
    return isSettled() ? null : joiners;
  }

  /** A thread looks for a moment before it parks, which would cost it and the M a system call. */
  private boolean settlesSoon(long deadline) {
    long until = MULTICORE ? Math.min(Clock.now() + Search.SPIN_NANOS, deadline) : 0;
    while (!isSettled() && Clock.now() < until) {
      Thread.onSpinWait();
    }
    return isSettled();
  }
}
