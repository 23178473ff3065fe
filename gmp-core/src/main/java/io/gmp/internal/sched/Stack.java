package io.gmp.internal.sched;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.jdk.VirtualThreads;
import java.lang.invoke.VarHandle;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A virtual thread that runs goroutines, and that thread's scheduler.
 *
 * <p>A stack runs bodies back to back ({@link Lifecycle}), taking each unstarted G from the P
 * itself, and stays with a G only while that G blocks. With nothing to run it yields, and its M
 * caches it. The plain fields belong to the mounted goroutine, or to the M that holds the stack by
 * its {@link StackWord}.
 */
final class Stack extends StackWord implements Executor, Runnable {
  /** Where a goroutine that unmounted while runnable is queued. */
  enum Requeue {
    NEXT,
    LOCAL,
    GLOBAL,
    PREEMPTED
  }

  /**
   * A stack retires after this many bodies, or far fewer mounts, since an old one is dearer to use.
   * Its parts lie scattered, its fields need G1's barrier, and its lowest frames stay as they were
   * at its start: if they were interpreted, the JVM takes its slow path at every switch.
   */
  private static final int MAX_WEAR = 1 << 15;

  private static final int WEAR_OF_A_MOUNT = MAX_WEAR / 256;
  private static final int STOPPED_AT_SHIFT = 27;

  final Engine engine;
  final Thread thread;
  private final Runnable continuation;

  @Nullable G g;
  @Nullable ThreadLock lock;
  @Nullable Waiter waiter;
  @Nullable Object local;
  Park.@Nullable Alarm alarm;
  @Nullable Requeue requeue;

  /**
   * Why the goroutine is in a gmp wait, as {@link WaitReason#code}; a number needs no GC barrier.
   */
  byte waitReason;

  /** A wake-up from the M that holds the stack, which needs no atomic operation. */
  private boolean runnableAfterRun;

  /** Whether the goroutine is inside {@code Go.blocking}. */
  boolean inSyscall;

  /** Whether this thread was made for one goroutine, and its start is that goroutine's spawn. */
  final boolean dedicated;

  final boolean mayBeReused;

  /** Counts towards {@link #MAX_WEAR}. */
  private char wear;

  /** The position in {@link StackRegistry}, under its lock. */
  int registryIndex;

  /** Set while a leak check holds this stack weakly. */
  volatile @Nullable Suspect suspect;

  /** When the goroutine last parked or lost its P, in units that make years fit. */
  private int stoppedAt;

  private Stack(Engine engine, boolean dedicated) {
    this.engine = engine;
    this.dedicated = dedicated;
    mayBeReused = !dedicated && !engine.config.freshThreads();
    thread = VirtualThreads.create(this, this, dedicated);
    continuation = VirtualThreads.continuation(thread);
  }

  /** Returns a new stack that is ready to be lent. */
  static Stack startIdle(Engine engine) {
    Stack stack = new Stack(engine, false);
    stack.thread.start();
    engine.stacks.add(stack);
    return stack;
  }

  /** Returns an unstarted thread for {@code g} alone, which inherits from the calling thread. */
  static Thread dedicateTo(G g, Engine engine) {
    Stack stack = new Stack(engine, true);
    stack.g = g;
    g.stack = stack;
    return stack.thread;
  }

  /** Returns the calling goroutine's stack, if the caller is a goroutine. */
  static @Nullable Stack current() {
    M m = M.current();
    return m == null ? null : m.stack;
  }

  /** The JDK's call for every start, wake-up and yield. Except at a start it never throws. */
  @Override
  @SuppressWarnings("ReferenceEquality")
  public void execute(Runnable task) {
    if (task != continuation) {
      forward(task);
    } else if (Thread.currentThread() instanceof M m && m.stack == this) {
      runnableAfterRun = true; // It yielded, or was woken while it unmounted. The M is on its way.
    } else if (wake()) {
      engine.ready(requireNonNull(g));
    } else if (dedicated && isCached()) {
      spawnDedicated();
    }
  }

  /** A virtual thread started by a goroutine inherits this executor, but is not ours. */
  private void forward(Runnable foreign) {
    if (thread.equals(Thread.currentThread())) {
      wear = MAX_WEAR; // That thread keeps this stack reachable, which would hide a later leak.
    }
    VirtualThreads.defaultScheduler().execute(foreign);
  }

  /** Also reached by a wake-up that comes after the end, and then finds no goroutine. */
  private void spawnDedicated() {
    G owner = g;
    if (owner != null) {
      lend();
      if (!engine.spawner.trySpawn(owner)) {
        throw engine.shutdown.rejection();
      }
    }
  }

  /** Runs {@code next} on the calling M until this stack unmounts. */
  void resume(G next) {
    if (g == null) {
      bind(next);
      lend();
    }
    Suspect cleared = suspect;
    if (cleared != null) {
      cleared.acquit(this);
    }
    runnableAfterRun = false;
    wear = (char) Math.min(wear + WEAR_OF_A_MOUNT, MAX_WEAR);
    continuation.run();
  }

  /** The M, after a run that left a goroutine. False obliges it to queue that goroutine. */
  boolean staysParked() {
    markStopped();
    return !runnableAfterRun && tryPark();
  }

  void markStopped() {
    stoppedAt = (int) (engine.timers.roughNow() >> STOPPED_AT_SHIFT);
  }

  /** Returns the {@link Clock} time of the latest {@link #markStopped}, up to 0.15 s early. */
  long stoppedAt() {
    return (long) stoppedAt << STOPPED_AT_SHIFT;
  }

  /** Any thread. As {@link LockSupport#unpark}, but cheaper when the thread is already parked. */
  void unpark() {
    if (!VirtualThreads.tryUnparkParked(thread)) {
      VarHandle.fullFence(); // The JDK's unpark may only read.
      LockSupport.unpark(thread);
    } else if (wake()) {
      engine.ready(requireNonNull(g));
    }
  }

  void bind(G next) {
    g = next;
    next.stack = this;
  }

  /** The M, after a run that left no goroutine. Returns false if the thread has ended. */
  boolean tryCache() {
    cache();
    if (thread.isAlive()) {
      return true;
    }
    engine.stacks.remove(this);
    return false;
  }

  /** Ends a cached stack, using the calling platform thread as its last carrier. */
  void retire() {
    do {
      continuation.run(); // Does nothing while somebody is taking the thread's stack trace.
    } while (tryCache());
  }

  /** The virtual thread's life. Resumed without a goroutine, it ends. */
  @Override
  @SuppressWarnings("UnusedVariable")
  public void run() {
    if (dedicated) {
      engine.stacks.add(this); // Not sooner: a rejected thread must never be resumed by a close.
    }
    for (G current = g; current != null; current = g) {
      boolean reusable = Lifecycle.runBody(this, current);
      if (!Lifecycle.finish(this, current, reusable)) {
        return;
      }
      if (g == null) {
        current = null; // An interpreted frame would keep the goroutine's result reachable.
        awaitNextLoan();
      }
    }
  }

  /** Counts one more body; returns false if this stack is worn out. */
  boolean survivesBody() {
    return ++wear < MAX_WEAR;
  }

  /**
   * Yields rather than parks: the JDK then keeps the thread runnable, and lending needs no unpark.
   */
  @SuppressWarnings("ThreadPriorityCheck")
  private void awaitNextLoan() {
    thread.setContextClassLoader(null);
    try {
      Thread.yield();
    } catch (OutOfMemoryError e) {
      // The thread ends instead. An uncaught-exception handler could park it with no goroutine.
    }
  }

  /** Unmounts the calling goroutine and requeues it. Returns at once if it is pinned. */
  @SuppressWarnings("ThreadPriorityCheck")
  void yieldTo(Requeue where) {
    if (lock != null) {
      lock.yieldTo(where);
      return;
    }
    requeue = where;
    try {
      Thread.yield();
    } catch (StackOverflowError | OutOfMemoryError e) {
      // The frames do not fit in a heap chunk, which is as good as pinned.
    }
    requeue = null;
  }

  /** The M, for a goroutine that unmounted and is runnable. */
  Requeue takeRequeue() {
    Requeue asked = requeue;
    if (asked == null) {
      return VirtualThreads.hasYielded(thread) ? Requeue.GLOBAL : Requeue.NEXT;
    }
    requeue = null;
    return asked;
  }

  /** Any thread. Returns the gmp wait that the goroutine is in, if any. */
  @Nullable WaitReason gmpWait() {
    int code = waitReason;
    return code == 0 ? null : WaitReason.ofCode(code);
  }

  /** Any thread. Works out the state from what is recorded anyway, so that a switch need not. */
  G.Phase phase() {
    if (isCached()) {
      return dedicated ? G.Phase.IDLE : G.Phase.RUNNABLE;
    }
    boolean waiting = waitReason != 0;
    if (isParked()) {
      return inSyscall && !waiting ? G.Phase.SYSCALL : G.Phase.WAITING;
    }
    if (!(VirtualThreads.carrier(thread) instanceof M m)) {
      return G.Phase.RUNNABLE;
    }
    if (waiting) {
      return G.Phase.WAITING;
    }
    return inSyscall || m.loss == M.Loss.BLOCKED ? G.Phase.SYSCALL : G.Phase.RUNNING;
  }
}
