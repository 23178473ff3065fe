package io.gmp.sim;

import static io.gmp.internal.timer.Timer.NEVER;
import static java.util.Objects.requireNonNull;

import io.gmp.internal.Access;
import io.gmp.internal.jdk.SelfTest;
import io.gmp.internal.monitor.WovenSwitch;
import io.gmp.internal.sched.Config;
import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.G;
import io.gmp.internal.sched.M;
import io.gmp.internal.sched.P;
import io.gmp.internal.sched.Simulator;
import io.gmp.internal.sched.Stack;
import io.gmp.internal.wait.WaitReason;
import java.time.Instant;
import java.util.concurrent.locks.LockSupport;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * An engine that takes one step at a time. It makes no decisions; its {@link Director} does. Unless
 * it says otherwise, a method is for the engine's M, inside {@link Director#direct}.
 *
 * <p>A choice is always made on the bare M, after the goroutine has unmounted. So a safe point in a
 * class initialiser, which cannot unmount, is no choice, and a run does not depend on which classes
 * the JVM had initialised before it.
 */
final class SimulatedEngine extends Simulator {
  /** Makes the decisions. */
  interface Director {
    /** Runs the whole simulation, on the M. */
    void direct();

    /** Returns whether the calling goroutine, which is at a safe point, should unmount. */
    boolean shouldSwitch();

    /** See {@link Simulator#waitMounted}. */
    boolean waitMounted();

    /** Called by a goroutine that is about to end with {@code failure}. */
    void panicked(G g, Throwable failure);

    /** Returns the next value of {@link Simulator#newSeed}. */
    long nextSeed();
  }

  /** Why a goroutine stopped running. */
  enum Stop {
    FINISHED,
    SAFE_POINT,
    YIELDED,
    GMP_WAIT,
    /** An untimed park with a blocker, as {@code java.util.concurrent} makes. */
    JDK_WAIT,
    /** Only the goroutine's frames can tell. */
    OTHER_WAIT
  }

  /** Where Go's synctest starts its clock. */
  private static final Instant EPOCH = Instant.parse("2000-01-01T00:00:00Z");

  /** Fresh threads, so that no goroutine finds anything left by another. */
  private static final Config CONFIG =
      new Config("simulation", 1, 0, 1, 0, Config.DEFAULTS.maxStack(), true, NEVER);

  private final Director director;
  private final Engine engine;
  private final Thread mainThread;
  private final M m;
  private final P p;
  private final OutsideEvents outside;
  private final SimulatedGoroutines goroutines;

  private long now;
  private Stack.@Nullable Requeue requeued;

  /** The safe points that end a gmp wait, which would only repeat the choice just made. */
  private int pointsToSkip;

  /** Any thread. Creates the engine; {@code main} inherits from the caller as a spawn would. */
  SimulatedEngine(Director director, G main) {
    this.director = director;
    engine = Access.get().simulatedEngine(CONFIG, this, director::panicked);
    p = requireNonNull(engine.idle().takeP(engine.procs().inUse()[0], false));
    mainThread = engine.spawner().newThread(main);
    m = new M(engine, "gmp-simulation", p);
    outside = new OutsideEvents(engine, mainThread);
    goroutines = new SimulatedGoroutines(engine);
  }

  /** Any thread. Returns the director that the caller runs under, if any. */
  static @Nullable Director currentDirector() {
    return Simulator.current() instanceof SimulatedEngine own ? own.director : null;
  }

  /** Any thread. Returns what has come in from outside. */
  OutsideEvents outside() {
    return outside;
  }

  /** Any thread. Returns the way to look at the goroutines. */
  SimulatedGoroutines goroutines() {
    return goroutines;
  }

  /** Any thread. Starts the M, and returns it. */
  Thread start() {

    m.start();
    return m;
  }

  @Override
  protected void drive() {
    WovenSwitch.hold();
    try {
      director.direct();
    } finally {
      WovenSwitch.release();
      engine.goroutines().close();
      engine.netpoll().close();
      engine.probes().close();
    }
  }

  /**
   * Spawns the main goroutine.
   *
   * @throws LinkageError if this JDK does not behave as the engine assumes
   */
  void spawnMain() {
    SelfTest.check();
    mainThread.start();
  }

  @Override
  protected long nextSeed() {
    return director.nextSeed();
  }

  @Override
  public long now() {
    return now;
  }

  @Override
  protected Instant wallTime() {
    return EPOCH.plusNanos(now);
  }

  /** Moves the clock to the next timer; returns false if there is none. */
  boolean advanceClock() {
    long next = p.timers().earliest();
    if (next == NEVER) {
      return false;
    }
    now = Math.max(now, next);
    return true;
  }

  /** Returns whether a timer is due. */
  boolean hasDueTimer() {
    return p.timers().earliest() <= now;
  }

  /** Fires any one of the timers that are due. */
  void fireTimer(RandomGenerator random) {
    p.timers().fireAnyDue(now, random);
  }

  /** Returns whether an idle P would find an offer. */
  boolean hasOffer() {
    return hasOffer(m);
  }

  /** Takes the oldest offer, if there still is one. */
  @Nullable G takeOffer() {
    return takeOffer(m);
  }

  /** Takes a goroutine that has been spawned or woken from inside. */
  @Nullable G pollRunnable() {
    return pollRunnable(m);
  }

  /** Undoes {@link #pollRunnable}, so that a census finds the goroutine. */
  void giveBack(G g) {
    giveBack(m, g);
  }

  /** For a goroutine. Returns whether the engine has a goroutine, a timer or an offer ready. */
  boolean hasWork() {
    return hasGoroutineReady() || hasDueTimer();
  }

  /** As {@link #hasWork}, but not counting timers. */
  boolean hasGoroutineReady() {
    return !p.queue().isEmpty() || hasOffer();
  }

  /** Runs {@code g} until it unmounts. If it stays runnable, it is the caller's to run again. */
  Stop run(G g) {
    Stack before = g.stack();
    pointsToSkip = before == null ? 0 : pointsAfter(WaitReason.of(before));
    do {
      requeued = null;
      run(m, g);
    } while (requeued == Stack.Requeue.NEXT && wasDuplicateWake(g));
    Stack stack = g.stack();
    if (stack == null) {
      return g.isDead() ? Stop.FINISHED : Stop.YIELDED; // There was no memory for a stack.
    }
    if (requeued == Stack.Requeue.NEXT) {
      outside.addOutsideWake(g, null); // While it unmounted.
    } else if (requeued != null) {
      return requeued == Stack.Requeue.LOCAL ? Stop.SAFE_POINT : Stop.YIELDED;
    }
    if (stack.waitCode() != 0) {
      return Stop.GMP_WAIT;
    }
    Thread thread = stack.thread();
    return thread.getState() == Thread.State.WAITING && LockSupport.getBlocker(thread) != null
        ? Stop.JDK_WAIT
        : Stop.OTHER_WAIT;
  }

  /**
   * Counts the safe points after a wait: one in {@link Park}, and one more as a channel operation
   * returns.
   */
  private static int pointsAfter(@Nullable WaitReason reason) {
    return switch (reason) {
      case null -> 0;
      case CHAN_RECEIVE, CHAN_SEND, SELECT -> 2;
      default -> 1;
    };
  }

  /**
   * Taking a runnable thread's stack trace makes the JDK submit it again; see {@link StackState}.
   */
  private static boolean wasDuplicateWake(G g) {
    return SimulatedGoroutines.threadOf(g).getState() != Thread.State.RUNNABLE;
  }

  @Override
  protected void safePoint(Stack stack) {
    if (pointsToSkip > 0) {
      pointsToSkip--;
    } else if (director.shouldSwitch()) {
      stack.yieldTo(Stack.Requeue.LOCAL);
    }
  }

  @Override
  public boolean waitMounted() {
    return director.waitMounted();
  }

  @Override
  protected void requeue(G g, Stack.Requeue where) {
    requeued = where;
  }

  @Override
  protected void wokenFromOutside(G g) {
    outside.addOutsideWake(g, Thread.currentThread());
    LockSupport.unpark(m);
  }
}
