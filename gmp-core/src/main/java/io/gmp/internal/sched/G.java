package io.gmp.internal.sched;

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
 * before the finish makes the finisher retire the stack, so that a late interrupt cannot hit the
 * next goroutine. A cancel after the finish does nothing.
 */
public abstract class G {
  /** Those who wait for a goroutine to settle. The layer that waits supplies it. */
  public interface Joiners {
    /** Releases them all. This is runtime code, and may be called more than once. */
    void open();
  }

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

  private static final VarHandle STATUS =
      Fields.handle(MethodHandles.lookup(), "status", int.class);
  private static final VarHandle JOINERS =
      Fields.handle(MethodHandles.lookup(), "joiners", Joiners.class);

  private volatile int status;
  private volatile @Nullable Joiners joiners;

  // Written by the spawner before the G is queued.
  long id;
  long parentId;

  /** The context class loader or, for a goroutine that needs more, its {@link Extras}. */
  @Nullable Object inherited = Extras.inherit();

  /** Written by whoever dequeued the G: set before it starts, cleared after it finishes. */
  @Nullable Stack stack;

  /** The next G in a {@link GList}. */
  @Nullable G link;

  /** Creates a goroutine with the caller's context class loader and labels. */
  protected G() {}

  /** Returns the calling goroutine, if the caller is one. */
  public static @Nullable G current() {
    Stack stack = Stack.current();
    return stack == null ? null : stack.g;
  }

  /** Runs the body, on the goroutine's own stack. */
  protected abstract void execute() throws Throwable;

  /** Deals with what escaped {@link #execute}, still on that stack. May run user code. */
  protected abstract void failed(Throwable failure);

  /** Runs last, as runtime code, once the goroutine no longer counts as live. */
  protected void finished() {}

  /** Returns the user's code, which tells a dump who created the goroutine; null after the end. */
  public @Nullable Object body() {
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
    Phase phase =
        awaitsAdmission() ? Phase.WAITING : current == null ? Phase.RUNNABLE : current.phase();
    VarHandle.acquireFence(); // If the stack has moved on to another G, this one reads as dead.
    return isDead() ? Phase.DEAD : phase;
  }

  /**
   * Before the spawn. Replaces what the goroutine inherits by a result of {@link Extras#inherit}.
   */
  public final void inherit(@Nullable Object saved) {
    inherited = saved instanceof Extras extras ? extras.forChild(extras.loader) : saved;
  }

  /** Returns the context class loader that the goroutine starts with. */
  final @Nullable ClassLoader loader() {
    return inherited instanceof Extras extras ? extras.loader : (ClassLoader) inherited;
  }

  /** Any thread, racily. Returns the extras, if the goroutine has needed any. */
  final @Nullable Extras extras() {
    return inherited instanceof Extras extras ? extras : null;
  }

  /** For the spawner until the spawn, and then for whoever runs the goroutine. */
  final Extras ensureExtras() {
    Extras extras = extras();
    if (extras == null) {
      extras = new Extras(loader());
      inherited = extras;
    }
    return extras;
  }

  /** Called at the end, so that a kept handle keeps neither the class loader nor the labels. */
  final void forgetInherited() {
    if (inherited instanceof Extras extras) {
      extras.forgetInherited();
    } else {
      inherited = null;
    }
  }

  /** Any thread, racily. Returns the goroutine's place in a lane other than the default one. */
  public final @Nullable Membership membership() {
    return inherited instanceof Extras extras ? extras.membership : null;
  }

  /** Before the spawn. Puts the goroutine in a lane, in place of the one that it inherited. */
  public final void joinLane(Membership membership) {
    ensureExtras().membership = membership;
  }

  /** Returns the entry through which the goroutine came to its present lane, if any. */
  final Membership.@Nullable Entry entry() {
    Membership membership = membership();
    return membership == null ? null : membership.entry();
  }

  /** At the start. Returns what the goroutine fails with, if its lane has refused it after all. */
  final @Nullable Throwable refusal() {
    Membership.Entry refused = inherited instanceof Extras extras ? extras.refused : null;
    return refused == null ? null : refused.refusal();
  }

  /** Any thread, racily. Returns whether the goroutine waits for a place in its lane, unstarted. */
  public final boolean awaitsAdmission() {
    Membership.Entry entry = Lanes.armed() ? entry() : null;
    return entry != null && entry.isWaiting();
  }

  /** Any thread, racily. Returns the labels; a dead goroutine has none. */
  public final Labels labels() {
    Extras extras = extras();
    Labels labels = extras == null ? null : extras.labels;
    return labels == null ? Labels.NONE : labels;
  }

  /** For a probe, on the M: notes the {@link Clock} time when a JDK wait began, or 0 for none. */
  public final void setJdkWaitBegan(long time) {
    Extras extras = time == 0 ? extras() : ensureExtras();
    if (extras != null) {
      extras.jdkWaitBegan = time;
    }
  }

  /** Returns what {@link #setJdkWaitBegan} noted last, or 0. */
  public final long jdkWaitBegan() {
    Extras extras = extras();
    return extras == null ? 0 : extras.jdkWaitBegan;
  }

  /** Any thread, racily. Returns the stack, from the start until the finish. */
  public final @Nullable Stack stack() {
    return stack;
  }

  /** Returns whether the goroutine has begun to run. */
  public final boolean isStarted() {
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
    Membership.Entry entry = Lanes.armed() && (before & STARTED) == 0 ? entry() : null;
    if (entry != null) {
      entry.cancelled();
    }
    return true;
  }

  /** Marks the start. Returns true if a cancel came first; the caller must interrupt itself. */
  final boolean markStarted() {
    return ((int) STATUS.getAndAdd(this, STARTED) & CANCELLED) != 0;
  }

  /** Marks the finish. Returns true if a cancel came first; the caller must retire the stack. */
  final boolean markDead() {
    return ((int) STATUS.getAndAdd(this, DEAD) & CANCELLED) != 0;
  }

  /** Call after writing {@link #status}. A joiner installs itself and then reads that. */
  final void releaseJoiners() {
    Joiners waiting = joiners;
    if (waiting != null) {
      waiting.open();
    }
  }

  public final @Nullable Joiners joiners() {
    return joiners;
  }

  /** Installs {@code fresh}, unless another came first. */
  public final void installJoiners(Joiners fresh) {
    JOINERS.compareAndSet(this, null, fresh);
  }
}
