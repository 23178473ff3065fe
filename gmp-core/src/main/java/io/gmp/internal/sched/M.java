package io.gmp.internal.sched;

import io.gmp.internal.jdk.VirtualThreads;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A machine: a platform thread that finds a goroutine, mounts its stack, and sees to the stack when
 * it unmounts. Only the M's own thread, or the goroutine mounted on it, writes its plain fields.
 *
 * <p>Mounting overwrites a carrier's interrupt flag and a pinned goroutine consumes its permit, so
 * an M is always signalled through a field first.
 */
final class M extends Thread {
  /** Why an M runs a goroutine without a P. */
  enum Loss {
    BLOCKED,
    OVERRUN,
    PINNED
  }

  /** Few enough that {@link #runSome} is called often, and so compiled like any other method. */
  private static final int RUNS_A_CALL = 32;

  private static final long OUT_OF_MEMORY_PAUSE_NANOS = 10_000_000;

  final Engine engine;
  final Guard guard = new Guard();

  /** The engine's, copied to spare every spawn a dependent load. */
  final Object facade;

  /** The P that this M holds or, if the guard is lost, last held. */
  P p;

  /** The mounted stack. */
  @Nullable Stack stack;

  /** A goroutine that the mounted stack dequeued but cannot run itself. */
  @Nullable G handedBack;

  /** While this M polls the network: collects the goroutines that the poller wakes. */
  @Nullable GList polled;

  final GList pollBuffer = new GList();

  boolean spinning;

  /** Whether the last search met a P that is running a runnext chain. */
  boolean sawChain;

  /** Whether this search still leaves a few goroutines behind a quick chain; see {@link Thief}. */
  boolean patient;

  /** Set when this thread must end as soon as its goroutine does. */
  boolean spent;

  /** Asks the mounted goroutine to take the slow path at its next safe point. May be stale. */
  volatile boolean preempt;

  /** Set while sysmon should ask this M to come back, and cleared by this M when it has. */
  volatile @Nullable Loss loss;

  /** A P given to this M while it waits for one. */
  volatile @Nullable P nextP;

  /** Set in place of {@link #nextP} when this M is taken off the idle list to stand by. */
  volatile boolean summoned;

  /** Where the OS describes this thread, if anywhere. */
  volatile @Nullable String statPath;

  /** What this M is running, while an execution trace is taken. */
  Tracer.@Nullable Stretch stretch;

  /** Creates an unstarted M that will begin by spinning on {@code first}, if there is one. */
  M(Engine engine, String name, @Nullable P first) {
    super(Threads.GROUP, null, name, engine.config.maxStack(), false);
    this.engine = engine;
    facade = engine.facade;
    p = first != null ? first : engine.procs[0];
    nextP = first;
    Threads.detach(this);
  }

  /** Returns the M under the caller, if any. Stale after anything that can unmount. */
  static @Nullable M current() {
    return VirtualThreads.currentCarrier() instanceof M m ? m : null;
  }

  /** Any thread, racily. Returns the mounted goroutine, if any. */
  @Nullable G goroutine() {
    Stack mounted = stack;
    return mounted == null ? null : mounted.g;
  }

  @Override
  public void run() {
    if (engine.simulator != null) {
      engine.simulator.drive(this);
      return;
    }
    try {
      statPath = OsThreads.statPathOfCurrentThread(); // Before sysmon can find it on a P.
      spinning = acceptNextP();
      while (runSome()) {}
    } finally {
      passOnDuties();
      engine.threads.exited();
    }
  }

  /**
   * Runs goroutines for as long as the P has one at hand. A switch leaves the CPU mispredicting
   * every return above it, so this loop is as near to the switch as can be. It ends before the M
   * waits, because an interpreted frame would keep its last goroutine reachable.
   */
  private boolean runSome() {
    G g = findRunnable();
    if (g == null) {
      return false;
    }
    for (int left = RUNS_A_CALL; g != null; g = --left == 0 ? null : pollAtHand()) {
      Stack target = beforeRun(g);
      if (target != null) {
        target.resume(g);
        afterRun(target);
      }
    }
    return true;
  }

  private @Nullable G pollAtHand() {
    return handedBack != null || spent || guard.isLost() ? null : engine.search.pollReady(p);
  }

  /** However this thread ends, out of memory included, its P and its search must go on. */
  private void passOnDuties() {
    if (engine.shutdown.isTerminated()) {
      return;
    }
    engine.standby.resign(this);
    engine.idle.forget(this);
    if (acceptNextP() || spinning) {
      engine.idle.spinnerGone();
    }
    engine.handoff.giveUpP(this);
  }

  /** Returns the next goroutine, with the guard held; null means that this thread should end. */
  private @Nullable G findRunnable() {
    G g = handedBack;
    if (g != null) {
      handedBack = null;
      if (!guard.isLost()) {
        return g;
      }
      engine.readyGlobal(g);
    }
    if (spent) {
      return null;
    }
    g = engine.standby.await(this);
    return g != null ? g : engine.search.findRunnable(this);
  }

  /** Runs {@code g} until it unmounts. Called with the guard held. */
  void execute(G g) {
    Stack target = beforeRun(g);
    if (target != null) {
      target.resume(g);
      afterRun(target);
    }
  }

  /**
   * Leaves the runtime and returns the stack to mount; null means that {@code g} went elsewhere.
   */
  private @Nullable Stack beforeRun(G g) {
    Stack target = g.stack;
    if (target == null) {
      target = p.stacks.poll();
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
      engine.readyGlobal(g);
      comeBack();
      return null;
    }
    stack = target;
    if (Probes.armed()) {
      engine.probes.runs(this, g);
    }
    return target;
  }

  private void afterRun(Stack target) {
    assert !guard.isInside() : "unmounted in runtime code";
    stack = null;
    if (Probes.armed()) {
      engine.probes.unmounted(this, target);
    }
    comeBack();
    settle(target);
  }

  private void comeBack() {
    if (!reenter()) {
      loss = null;
    }
  }

  private @Nullable Stack createStack() {
    try {
      return Stack.startIdle(engine);
    } catch (OutOfMemoryError e) {
      LockSupport.parkNanos(OUT_OF_MEMORY_PAUSE_NANOS); // The goroutine waits for memory.
      return null;
    }
  }

  /** Enters the runtime from outside; false means that the P is lost and no other was free. */
  boolean reenter() {
    return guard.enter() != Guard.LOST || engine.handoff.reacquire(this);
  }

  /** Caches, parks or requeues a stack that has unmounted. Only this M may, until it has. */
  private void settle(Stack unmounted) {
    G g = unmounted.g;
    if (g == null) {
      if (unmounted.tryCache() && (guard.isLost() || !p.stacks.offer(unmounted))) {
        guard.leave(); // The stack may have to retire, which takes the JDK's locks.
        engine.spareStacks.add(unmounted);
        comeBack();
      }
    } else if (!unmounted.staysParked()) {
      requeue(g, unmounted.takeRequeue());
    }
  }

  private void requeue(G g, Stack.Requeue where) {
    if (Simulator.anyYet() && engine.simulator != null) {
      engine.simulator.requeue(g, where);
      return;
    }
    if (where == Stack.Requeue.PREEMPTED) {
      engine.preempted.add(g);
    } else if (where == Stack.Requeue.GLOBAL || guard.isLost()) {
      engine.global.inboxOf(p).add(g);
    } else if (where == Stack.Requeue.LOCAL) {
      p.queue.add(g);
    } else {
      p.queue.addNext(g);
    }
    engine.idle.wakeP();
  }

  /** Becomes the owner of {@code next}, inside the runtime. */
  void acquire(P next) {
    p = next;
    next.schedTick++;
    guard.acquire(next.id);
    next.m = this;
    engine.standby.resign(this);
    loss = null;
    if (Probes.armed()) {
      engine.probes.gotP(this);
    }
  }

  /**
   * Go's stopm: parks this M, which {@link Idle} has listed, until it has a P or is summoned. False
   * means that its thread should end.
   */
  boolean awaitP() {
    long retireAt = Clock.after(engine.config.keepAliveNanos());
    while (!engine.shutdown.isTerminated()) {
      if (acceptNextP()) {
        spinning = true;
        return true;
      }
      if (summoned) {
        summoned = false;
        return true;
      }
      Thread.interrupted();
      loss = null;
      if (engine.watcher.is(this)) {
        engine.watcher.keepWatch(this);
      } else if (engine.threads.count() <= engine.procs.length) {
        LockSupport.park(engine.idle);
      } else if (Clock.now() < retireAt) {
        LockSupport.parkNanos(engine.idle, retireAt - Clock.now());
      } else if (engine.idle.tryRetire(this)) {
        return false;
      }
    }
    return false;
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

  /** Gives up the P, from inside the runtime. The caller must pass it on. */
  P release() {
    p.m = null;
    guard.release();
    return p;
  }
}
