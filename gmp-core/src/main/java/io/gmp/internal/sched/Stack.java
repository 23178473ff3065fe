package io.gmp.internal.sched;

import static io.gmp.internal.timer.Timer.NEVER;
import static java.util.Objects.requireNonNull;

import io.gmp.internal.jdk.AdoptingPool;
import io.gmp.internal.jdk.Headroom;
import io.gmp.internal.jdk.MonitorPinning;
import io.gmp.internal.jdk.ThreadTransfer;
import io.gmp.internal.jdk.TimeoutHook;
import io.gmp.internal.jdk.VirtualThreads;
import io.gmp.internal.timer.Timer;
import java.lang.invoke.VarHandle;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A virtual thread that runs goroutines, and that thread's scheduler as the JDK sees it.
 *
 * <p>A stack runs bodies back to back ({@link BodyLoop}), and stays with a G only while that G
 * blocks. The plain fields belong to the mounted goroutine or, while none is mounted, to the M that
 * {@link StackState} has chosen to run the stack next.
 */
public final class Stack extends StackState implements AdoptingPool.Adopter {
  /** Where a goroutine that unmounted while runnable is queued. */
  public enum Requeue {
    NEXT,
    LOCAL,
    GLOBAL,
    WOKEN,
    PREEMPTED
  }

  /**
   * A stack retires after this many bodies, or far fewer mounts, since an old one is slower. Its
   * parts lie scattered, its fields need G1's barrier, and its lowest frames stay as they were at
   * its start: if they were interpreted, the JVM takes its slow path at every switch.
   */
  private static final int MAX_USES = 1 << 15;

  private static final int USES_PER_MOUNT = MAX_USES / 256;
  private static final int STOPPED_AT_SHIFT = 27;

  final Engine engine;
  final Thread thread;
  private final Runnable continuation;

  @Nullable G g;
  @Nullable ThreadLock lock;

  /** Ends the goroutine's timed waits, gmp's and the JDK's. {@link Timers} makes it when needed. */
  @Nullable Timer alarm;

  private @Nullable Requeue requeue;

  // Slots that the layers above keep for the goroutine, and that the kernel does not look into.
  private @Nullable Object waiter;
  private @Nullable Object local;

  /** Why the goroutine is in a gmp wait, or 0 if it is not. A number needs no GC barrier. */
  private byte waitCode;

  /** Records a wake-up by the M that is running the stack, which needs no atomic operation. */
  private boolean runnableAfterRun;

  /** Whether the goroutine is inside {@code Go.blocking}. */
  boolean inSyscall;

  /** Whether this thread was made for one goroutine, and its start is that goroutine's spawn. */
  final boolean dedicated;

  /** Whether the program built the thread. It is then dedicated too, and keeps its own name. */
  final boolean adopted;

  final boolean mayBeReused;

  /** Counts towards {@link #MAX_USES}. */
  private char useCount;

  /** The position in {@link StackRegistry}, under its lock. */
  int registryIndex;

  /** Set while a leak check holds this stack weakly. */
  volatile StackRegistry.@Nullable WeakStack weak;

  /** When the goroutine last parked or lost its P, in units so coarse that years fit. */
  private int stoppedAt;

  private Stack(Engine engine, boolean dedicated) {
    this.engine = engine;
    this.dedicated = dedicated;
    adopted = false;
    mayBeReused = !dedicated && !engine.config.freshThreads();
    thread = VirtualThreads.create(this, new BodyLoop(this), dedicated);
    continuation = VirtualThreads.continuation(thread);
  }

  private Stack(Engine engine, Thread starting) {
    this.engine = engine;
    dedicated = true;
    adopted = true;
    mayBeReused = false;
    thread = starting;
    continuation = VirtualThreads.continuation(thread);
  }

  /** Returns a new stack that is ready for a goroutine. */
  static Stack startIdle(Engine engine) {
    Stack stack = new Stack(engine, false);
    stack.thread.start();
    stack.register();
    return stack;
  }

  /** Returns an unstarted thread for {@code g} alone, which inherits from the calling thread. */
  static Thread dedicateTo(G g, Engine engine) {
    Stack stack = new Stack(engine, true);
    stack.bind(g);
    return stack.thread;
  }

  /** Spawns {@code g} on a thread that the caller is starting, in place of that thread's task. */
  public static void adopt(Thread starting, G g, Engine engine) {
    Headroom.ensure();
    Stack stack = new Stack(engine, starting);
    stack.bind(g);
    ThreadTransfer.transfer(starting, stack, new BodyLoop(stack));
    stack.spawnDedicated();
  }

  @Override
  public boolean hasAdopted(Thread other) {
    return thread.equals(other);
  }

  /** Returns the calling goroutine's stack, if the caller is a goroutine. */
  public static @Nullable Stack current() {
    M m = M.current();
    return m == null ? null : m.stack;
  }

  void register() {
    engine.stacks.add(this);
  }

  private void bind(G next) {
    g = next;
    next.stack = this;
  }

  // Waking.

  /** Any thread. As {@link LockSupport#unpark}, but cheaper when the thread is already parked. */
  public void unpark() {
    if (!VirtualThreads.tryUnparkParked(thread)) {
      VarHandle.fullFence(); // The JDK's unpark has no fence if it finds a permit.
      LockSupport.unpark(thread);
    } else if (wake()) {
      engine.ready.woken(requireNonNull(g));
    }
  }

  /** As {@link #unpark}, for the alarm, which may also find the thread in a timed JDK park. */
  void unparkAtDeadline() {
    if (!VirtualThreads.tryUnparkTimed(thread)) {
      unpark();
    } else if (wake()) {
      engine.ready.woken(requireNonNull(g));
    }
  }

  /** The JDK calls this for every start, wake-up and yield. Except at a start it never throws. */
  @Override
  @SuppressWarnings("ReferenceEquality")
  public void execute(Runnable task) {
    if (task != continuation) {
      forward(task);
    } else if (Thread.currentThread() instanceof M m && m.stack == this) {
      runnableAfterRun = true; // It yielded, or was woken while it unmounted. This M will queue it.
    } else if (wake()) {
      engine.ready.woken(requireNonNull(g));
    } else if (dedicated && isCached()) {
      spawnDedicated();
    }
  }

  /**
   * A virtual thread that a goroutine creates inherits this executor, but belongs to the JDK's
   * default scheduler, which may in turn adopt it.
   */
  private void forward(Runnable foreign) {
    Executor target = VirtualThreads.defaultScheduler();
    if (!(target instanceof AdoptingPool) && thread.equals(Thread.currentThread())) {
      useCount = MAX_USES; // That thread keeps this stack reachable, which would hide a later leak.
    }
    target.execute(foreign);
  }

  /** A wake-up that comes after the goroutine's end also gets here, and finds no goroutine. */
  private void spawnDedicated() {
    G owner = g;
    if (owner != null) {
      schedule();
      Spawner spawner = engine.spawner;
      if (!spawner.trySpawn(owner)) {
        throw spawner.rejection();
      }
    }
  }

  // Running, for the M.

  /** Runs {@code next} on the calling M until this stack unmounts. */
  void resume(G next) {
    if (g == null) {
      bind(next);
      schedule();
    }
    StackRegistry.WeakStack checked = weak;
    if (checked != null) {
      checked.markRan(this);
    }
    runnableAfterRun = false;
    useCount = (char) Math.min(useCount + USES_PER_MOUNT, MAX_USES);
    continuation.run();
  }

  /**
   * Called by the M after the goroutine unmounts. Returns false if it yielded or was woken
   * meanwhile; the M must then queue it.
   */
  boolean staysParked() {
    markStopped();
    return !runnableAfterRun && tryPark();
  }

  /**
   * Called by the M as the goroutine unmounts in a timed JDK wait. Returns false to leave it to the
   * JDK's timers, as {@code Object.wait} must be: its timeout takes a monitor.
   *
   * <p>The alarm may fire before the JDK has marked the thread as parked. It then leaves a permit,
   * which the JDK reads after that mark.
   */
  boolean startJdkTimeout(long nanos) {
    if (!TimeoutHook.isInForce() || !VirtualThreads.isInTimedPark(thread)) {
      return false;
    }
    try {
      engine.timers.startAlarm(this, Clock.after(nanos));
    } catch (OutOfMemoryError e) {
      LockSupport.unpark(thread); // A park may end early, but a throw here would lose the thread.
    }
    return true;
  }

  void stopAlarm() {
    if (alarm != null) {
      alarm.stop();
    }
  }

  /** Returns where to queue a goroutine for which {@link #staysParked} was false. */
  Requeue takeRequeue() {
    Requeue asked = requeue;
    if (asked == null) {
      return VirtualThreads.hasYielded(thread) ? Requeue.GLOBAL : Requeue.NEXT;
    }
    requeue = null;
    return asked;
  }

  /** Called by the M after the stack unmounts with no goroutine. False if its thread has ended. */
  boolean tryCache() {
    cache();
    if (thread.isAlive()) {
      return true;
    }
    engine.stacks.remove(this);
    return false;
  }

  /** Ends a cached stack, using the calling platform thread as its last carrier. */
  public void retire() {
    do {
      continuation.run(); // Does nothing while somebody is taking the thread's stack trace.
    } while (tryCache());
  }

  /** Counts one more body; returns false if this stack should now retire. */
  boolean countBody() {
    return ++useCount < MAX_USES;
  }

  // Waiting and yielding, for the mounted goroutine.

  /**
   * Prepares to park in a gmp wait, for the reason that {@code code} stands for and until the
   * {@link Clock} time {@code deadline} at most. {@link #endWait} must follow.
   */
  public void beginWait(byte code, long deadline) {
    if (deadline != NEVER) {
      engine.timers.startAlarm(this, deadline);
    }
    waitCode = code;
  }

  /** Undoes {@link #beginWait}. */
  public void endWait(long deadline) {
    waitCode = 0;
    if (deadline != NEVER) {
      stopAlarm();
    }
  }

  /**
   * Unmounts the calling goroutine and requeues it. Returns at once if it is pinned.
   *
   * @return false if the heap had no room for its frames
   */
  @SuppressWarnings("ThreadPriorityCheck")
  public boolean yieldTo(Requeue where) {
    if (lock != null) {
      lock.yieldTo(where);
      return true;
    }
    requeue = where;
    try {
      Thread.yield();
    } catch (StackOverflowError e) {
      // The frames do not fit in a heap chunk, so the goroutine goes on as if it were pinned.
    } catch (OutOfMemoryError e) {
      return false;
    } finally {
      requeue = null;
    }
    return true;
  }

  public @Nullable Object waiter() {
    return waiter;
  }

  public void setWaiter(Object value) {
    waiter = value;
  }

  /** Returns what {@link #setLocal} stored. */
  public @Nullable Object local() {
    return local;
  }

  /** Stores one value for the goroutine, which must clear it again before it ends. */
  public void setLocal(@Nullable Object value) {
    local = value;
  }

  // For diagnostics, on any thread. What they read may be stale.

  public Engine engine() {
    return engine;
  }

  public Thread thread() {
    return thread;
  }

  public @Nullable G goroutine() {
    return g;
  }

  /** Returns the code given to {@link #beginWait}, or 0 outside a gmp wait. */
  public byte waitCode() {
    return waitCode;
  }

  /** Returns whether the goroutine is locked to its M. */
  public boolean isLocked() {
    return lock != null;
  }

  /** Returns where the goroutine has asked to be queued, while it is in {@link #yieldTo}. */
  public @Nullable Requeue requeue() {
    return requeue;
  }

  void markStopped() {
    stoppedAt = (int) (engine.timers.roughNow() >> STOPPED_AT_SHIFT);
  }

  /** Returns the {@link Clock} time when the goroutine last stopped, up to 0.15 s early. */
  public long stoppedAt() {
    return (long) stoppedAt << STOPPED_AT_SHIFT;
  }

  /** Works out the state from what is recorded anyway, so that a switch need not store it. */
  public G.Phase phase() {
    if (isCached()) {
      return dedicated ? G.Phase.IDLE : G.Phase.RUNNABLE;
    }
    boolean waiting = waitCode != 0;
    if (isParked()) {
      return inSyscall && !waiting ? G.Phase.SYSCALL : G.Phase.WAITING;
    }
    if (!(VirtualThreads.carrier(thread) instanceof M m)) {
      return G.Phase.RUNNABLE;
    }
    if (waiting || (!inSyscall && MonitorPinning.waitsOn(m))) {
      return G.Phase.WAITING;
    }
    return inSyscall || m.loss() == M.Loss.BLOCKED ? G.Phase.SYSCALL : G.Phase.RUNNING;
  }
}
