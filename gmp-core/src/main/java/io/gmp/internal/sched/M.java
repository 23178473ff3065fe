package io.gmp.internal.sched;

import io.gmp.internal.jdk.OsThread;
import io.gmp.internal.jdk.SocketHook;
import io.gmp.internal.jdk.TimeoutHook;
import io.gmp.internal.jdk.VirtualThreads;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntBinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A machine: a platform thread that finds a goroutine, mounts its stack, and parks or requeues the
 * goroutine when it unmounts. Only the M's own thread, or the goroutine mounted on it, writes its
 * plain fields.
 *
 * <p>Mounting overwrites a carrier's interrupt flag, and a pinned goroutine consumes its permit. So
 * whoever signals an M writes one of its fields first, and then unparks it.
 */
public final class M extends Thread implements TimeoutHook.Carrier, IntBinaryOperator {
  /** Why an M runs a goroutine without a P. */
  public enum Loss {
    BLOCKED,
    OVERRUN,
    PINNED
  }

  /** Few enough that {@link #runSome} is called often, and so compiled like any other method. */
  private static final int RUNS_A_CALL = 32;

  private static final long OUT_OF_MEMORY_PAUSE_NANOS = 10_000_000;

  final Engine engine;
  final Guard guard = new Guard();
  final IdleList.Node<M> idleNode = new IdleList.Node<>(this);

  /** Copied from the engine, which saves each spawn a dependent load. */
  private final Object facade;

  final FindRunnable findRunnable;
  final Handoff handoff;
  final Probes probes;
  final Lanes lanes;
  final Meter meter;
  private final Ready ready;
  private final Idle idle;
  private final Standby standby;

  /** The P that this M holds or, if the guard is lost, last held. */
  P p;

  /** The mounted stack. */
  @Nullable Stack stack;

  /** A goroutine that the mounted stack dequeued but cannot run itself. */
  @Nullable G handedBack;

  /** Collects the goroutines that this M wakes while it polls the network; otherwise null. */
  @Nullable GList polled;

  final GList pollBuffer = new GList();

  /** Set when I/O ends this M's wait as the {@link IdleWatcher}, until its next search. */
  boolean wokenByIo;

  /** Whether {@link Idle} counts this M as a spinner. */
  boolean spinning;

  /** Set when this thread must end as soon as its goroutine does. */
  boolean exitAfterGoroutine;

  /** Asks the mounted goroutine to take the slow path at its next safe point. May be stale. */
  volatile boolean preempt;

  /** A P given to this M while it waits for one. */
  volatile @Nullable P nextP;

  /** Set in place of {@link #nextP} when this M leaves the idle list to be the standby M. */
  volatile boolean standbyAssigned;

  /** The lane that counts this M as an overrun. Written under the lock of {@link LaneChooser}. */
  volatile @Nullable LaneState overrunIn;

  /** When this M, as the standby M, took its goroutine. NEVER while it has none. */
  volatile long standbyBusySince;

  /** Where the OS describes this thread, if anywhere. */
  volatile @Nullable String statPath;

  /** The tracer's state for this M, while a trace is taken. */
  private @Nullable Object traceState;

  /** Creates an unstarted M that will begin by spinning on {@code first}, if there is one. */
  public M(Engine engine, String name, @Nullable P first) {
    super(ThreadStarter.GROUP, null, name, engine.config.maxStack(), false);
    this.engine = engine;
    facade = engine.facade;
    findRunnable = engine.findRunnable;
    handoff = engine.handoff;
    probes = engine.probes;
    lanes = engine.lanes;
    meter = new Meter(engine.accounting, lanes);
    ready = engine.ready;
    idle = engine.idle;
    standby = engine.standby;
    p = first != null ? first : engine.procs.inUse()[0];
    nextP = first;
    ThreadStarter.detach(this);
  }

  /** Returns the M under the caller, if any. Stale after anything that can unmount. */
  public static @Nullable M current() {
    return VirtualThreads.currentCarrier() instanceof M m ? m : null;
  }

  /** Returns the facade of the engine whose M is under the caller, if any. */
  public static @Nullable Object currentFacade() {
    M m = current();
    return m == null ? null : m.facade;
  }

  @Override
  public void run() {
    Simulator simulator = engine.simulator;
    if (simulator != null) {
      simulator.drive(this);
      return;
    }
    try {
      statPath = OsThread.statPathOfCurrentThread(); // Before sysmon can find this M on a P.
      spinning = acceptNextP();
      while (runSome()) {}
    } finally {
      passOnDuties();
      engine.threads.exited();
    }
  }

  /**
   * Runs goroutines for as long as the P has one ready; returns false if this thread should end.
   * After a switch the CPU mispredicts every return above it, so this loop calls the switch
   * directly. It returns before the M waits, because an interpreted frame would keep its last
   * goroutine reachable.
   */
  private boolean runSome() {
    G g = awaitGoroutine();
    if (g == null) {
      return false;
    }
    for (int left = RUNS_A_CALL; g != null; g = --left == 0 ? null : pollGoroutine()) {
      Stack target = beforeRun(g);
      if (target != null) {
        target.resume(g);
        afterRun(target);
      }
    }
    return true;
  }

  /** For a simulation: one turn of the loop in {@link #runSome}. */
  void runOne(G g) {
    Stack target = beforeRun(g);
    if (target != null) {
      target.resume(g);
      afterRun(target);
    }
  }

  /** Returns the next goroutine, with the guard held; null means that this thread should end. */
  private @Nullable G awaitGoroutine() {
    G g = handedBack;
    if (g != null) {
      handedBack = null;
      if (!guard.isLost() && lanes.fits(g, p)) { // The P may be another one by now.
        return g;
      }
      ready.global(g);
    }
    if (Accounting.armed()) {
      meter.skip();
    }
    return exitAfterGoroutine ? null : findRunnable.await(this);
  }

  private @Nullable G pollGoroutine() {
    return handedBack != null || exitAfterGoroutine || guard.isLost() ? null : findRunnable.poll(p);
  }

  /** Leaves the runtime and returns the stack to mount, or null if {@code g} went elsewhere. */
  private @Nullable Stack beforeRun(G g) {
    Stack target = g.stack;
    if (target == null) {
      target = guard.isLost() ? null : p.stacks.poll(); // The standby M has no P.
    } else if (target.lock != null) {
      target.lock.resume(release());
      return null;
    }
    // Creating a thread takes the JDK's locks, so it counts as outside the runtime too.
    guard.leave();
    if (target == null) {
      target = createStack();
    }
    if (target == null) {
      ready.global(g);
      reenterAfterRun();
      return null;
    }
    stack = target;
    if (Accounting.armed() && !target.inSyscall) {
      meter.start(g);
    }
    if (Probes.armed()) {
      probes.runs(this, g);
    }
    return target;
  }

  private @Nullable Stack createStack() {
    try {
      return Stack.startIdle(engine);
    } catch (OutOfMemoryError e) {
      LockSupport.parkNanos(OUT_OF_MEMORY_PAUSE_NANOS); // The goroutine waits for memory.
      return null;
    }
  }

  /** Caches, parks or requeues a stack that has unmounted. Until then no other M may run it. */
  private void afterRun(Stack unmounted) {
    assert !guard.isInside() : "unmounted in runtime code";
    stack = null;
    G g = unmounted.g;
    if (Accounting.armed() && g != null) {
      meter.stop(g);
    }
    if (Probes.armed()) {
      probes.unmounted(this, unmounted);
    }
    reenterAfterRun();
    if (g == null) {
      cache(unmounted);
    } else if (!unmounted.staysParked()) {
      ready.requeue(this, g, unmounted.takeRequeue());
    }
  }

  private void cache(Stack free) {
    if (free.tryCache() && (guard.isLost() || !p.stacks.offer(free))) {
      guard.leave(); // The stack may have to retire, which takes the JDK's locks.
      engine.stackPool.add(free);
      reenterAfterRun();
    }
  }

  private void reenterAfterRun() {
    if (!reenter()) {
      clearLoss();
    }
  }

  /** Enters the runtime from outside; false means that the P is lost and no other was free. */
  boolean reenter() {
    return guard.enter() != Guard.LOST || handoff.reacquire(this);
  }

  /**
   * However this thread ends, out of memory included, another must take over its P and its work.
   */
  private void passOnDuties() {
    if (engine.goroutines.isTerminated()) {
      return;
    }
    if (Lanes.armed()) {
      meter.flush();
    }
    standby.resign(this);
    idle.forget(this);
    clearLoss();
    if (handedBack != null) {
      ready.global(handedBack);
      handedBack = null;
    }
    if (acceptNextP() || spinning) {
      idle.spinnerGone();
    }
    handoff.giveUpP(this);
  }

  /** Acquires {@link #nextP}; returns false if there is none yet. */
  boolean acceptNextP() {
    P next = nextP;
    if (next == null) {
      return false;
    }
    nextP = null;
    acquire(next);
    return true;
  }

  /** Becomes the owner of {@code next}, inside the runtime. */
  void acquire(P next) {
    p = next;
    next.schedTick++;
    guard.acquire(next.id);
    next.m = this;
    standby.resign(this);
    lossChanged(null);
    if (Lanes.armed()) {
      meter.endTurn();
    }
    if (Probes.armed()) {
      probes.gotP(this);
    }
  }

  /** Gives up the P, from inside the runtime. The caller must pass it on. */
  P release() {
    p.m = null;
    guard.release();
    return p;
  }

  /** Any thread. Tells diagnostics that the mounted goroutine goes on without {@code lost}. */
  void recordLossOf(P lost) {
    Stack mounted = stack;
    if (mounted != null) {
      mounted.markStopped();
    }
    probes.lostP(this, lost);
  }

  /** For the mounted goroutine. Returns whether another P runs, and its own has nothing queued. */
  public boolean hasTimeToSpin() {
    return engine.maxProcs() > idle.procs() + idle.spinners() + 1 && p.queue.isEmpty();
  }

  @Override
  public boolean startTimeout(long nanos) {
    return stack != null && engine.simulator == null && stack.startJdkTimeout(nanos);
  }

  @Override
  public void cancelTimeout() {
    if (stack != null) {
      stack.stopAlarm();
    }
  }

  /** Called by {@link SocketHook} when the mounted goroutine begins or ends a JDK socket wait. */
  @Override
  public int applyAsInt(int request, int descriptor) {
    boolean taken = engine.simulator == null && engine.netpoll.serveJdkSocket(request, descriptor);
    return taken ? SocketHook.TAKEN : SocketHook.DECLINED;
  }

  // For sysmon and diagnostics, on any thread. What they read may be stale.

  public Engine engine() {
    return engine;
  }

  /** Returns the P that this M holds, if any. */
  public @Nullable P heldP() {
    return guard.isLost() ? null : p;
  }

  /** Returns the mounted stack, if any. */
  public @Nullable Stack stack() {
    return stack;
  }

  /** Returns the mounted goroutine, if any. */
  public @Nullable G goroutine() {
    Stack mounted = stack;
    return mounted == null ? null : mounted.g;
  }

  /** Returns whether the mounted goroutine has announced a blocking call. */
  public boolean isInSyscall() {
    Stack mounted = stack;
    return mounted != null && mounted.inSyscall;
  }

  public boolean isSpinning() {
    return spinning;
  }

  public boolean isPollingNetwork() {
    return polled != null;
  }

  public @Nullable String statPath() {
    return statPath;
  }

  public @Nullable Loss loss() {
    return guard.loss();
  }

  /** Changes why this M has no P; returns false if it has a P or another reason by now. */
  public boolean changeLoss(@Nullable Loss from, @Nullable Loss to) {
    boolean changed = guard.changeLoss(from, to);
    lossChanged(null);
    return changed;
  }

  /** For this M, when it no longer runs a goroutine without a P. */
  void clearLoss() {
    guard.clearLoss();
    lossChanged(null);
  }

  /**
   * Any thread, after changing why this M has no P.
   *
   * @param served the lane of the P that the caller has just taken from this M, if it has
   */
  void lossChanged(@Nullable LaneState served) {
    meterLoss();
    countOverrun(served);
  }

  /**
   * Any thread. Counts this M against a lane while it overruns, and not otherwise. The loop ends in
   * step with a racing M.
   */
  public void countOverrun(@Nullable LaneState served) {
    while (lanes.areInUse() && overrunsIn(served) != overrunIn) {
      lanes.chooser.recount(this, served);
      idle.recheck();
    }
  }

  /** Returns the lane that should count this M. Between two goroutines, that is its P's. */
  @Nullable LaneState overrunsIn(@Nullable LaneState served) {
    if (guard.loss() != Loss.OVERRUN) {
      return null;
    }
    G g = goroutine();
    return g != null ? lanes.of(g) : served != null ? served : overrunIn;
  }

  /** A goroutine is not charged while its M is blocked. The loop ends in step with a racing M. */
  private void meterLoss() {
    if (Accounting.armed()) {
      Loss metered;
      do {
        metered = guard.loss();
        meter.setBlocked(metered == Loss.BLOCKED);
      } while (metered != guard.loss());
    }
  }

  /** Asks the mounted goroutine to take the slow path at its next safe point. */
  public void requestPreempt() {
    if (!preempt) {
      preempt = true;
    }
  }

  public @Nullable Object traceState() {
    return traceState;
  }

  public void setTraceState(@Nullable Object state) {
    traceState = state;
  }
}
