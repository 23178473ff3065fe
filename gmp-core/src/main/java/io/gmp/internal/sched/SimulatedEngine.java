package io.gmp.internal.sched;

import static io.gmp.internal.timer.Timer.NEVER;
import static java.util.Objects.requireNonNull;

import io.gmp.internal.Access;
import io.gmp.internal.jdk.SelfTest;
import java.time.Instant;
import java.util.concurrent.locks.LockSupport;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * An engine that moves only when told: the levers of a simulation, with none of its decisions.
 * Unless it says otherwise, a method is for the engine's M, inside {@link Director#direct}.
 *
 * <p>A choice is always made on the bare M, after the goroutine has unmounted. So a safe point in a
 * class initialiser, which cannot unmount, is no choice, and a run does not depend on which classes
 * the JVM had initialised before it.
 */
public final class SimulatedEngine extends Simulator {
  /** Makes the decisions. */
  public interface Director {
    /** Runs the whole simulation, on the M. */
    void direct();

    /** Returns whether the calling goroutine, which is at a safe point, should unmount. */
    boolean interrupts();

    /** Called by a goroutine that is about to end with {@code failure}. */
    void panicked(G g, Throwable failure);

    /** Returns the next value of {@link Simulator#newSeed}. */
    long nextSeed();
  }

  /** Why a goroutine stopped running. */
  public enum Stop {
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
  private final Intrusions intrusions;
  private final SimulatedGoroutines goroutines;

  private long now;
  private Stack.@Nullable Requeue requeued;

  /** The safe points that end a gmp wait, which would only repeat the choice just made. */
  private int pointsToSkip;

  /** Any thread. Creates the engine; {@code main} inherits from the caller as a spawn would. */
  public SimulatedEngine(Director director, G main) {
    this.director = director;
    engine = Access.get().unstartedEngine(CONFIG, director::panicked);
    p = requireNonNull(engine.idle.takeP(engine.procs[0], false));
    mainThread = engine.spawner.newThread(main);
    m = new M(engine, "gmp-simulation", p);
    intrusions = new Intrusions(engine, mainThread);
    goroutines = new SimulatedGoroutines(engine);
  }

  /** Any thread. Returns the director that the caller runs under, if any. */
  public static @Nullable Director currentDirector() {
    return Simulator.current() instanceof SimulatedEngine own ? own.director : null;
  }

  /** Any thread. Returns what has come in from outside. */
  public Intrusions intrusions() {
    return intrusions;
  }

  /** Any thread. Returns the way to look at the goroutines. */
  public SimulatedGoroutines goroutines() {
    return goroutines;
  }

  /** Any thread. Starts the M, and returns it. */
  public Thread start() {
    engine.simulator = this;
    m.start();
    return m;
  }

  @Override
  void drive(M self) {
    m.acceptNextP();
    m.preempt = true;
    WovenSwitch.hold();
    try {
      director.direct();
    } finally {
      WovenSwitch.release();
      engine.shutdown.refuseSpawns();
      engine.netpoll.close();
      engine.shutdown.endDiagnostics();
    }
  }

  /**
   * Spawns the main goroutine.
   *
   * @throws LinkageError if this JDK does not behave as the engine assumes
   */
  public void spawnMain() {
    SelfTest.check();
    mainThread.start();
  }

  @Override
  long nextSeed() {
    return director.nextSeed();
  }

  @Override
  public long now() {
    return now;
  }

  @Override
  Instant wallTime() {
    return EPOCH.plusNanos(now);
  }

  /** Moves the clock to the next timer; returns false if there is none. */
  public boolean advanceClock() {
    long next = p.timers.earliest();
    if (next == NEVER) {
      return false;
    }
    now = Math.max(now, next);
    return true;
  }

  /** Returns whether a timer is due. */
  public boolean hasDueTimer() {
    return p.timers.earliest() <= now;
  }

  /** Fires any one of the timers that are due. */
  public void fireTimer(RandomGenerator random) {
    p.timers.fireAnyDue(now, random);
  }

  /** Returns whether an idle P would find an offer. */
  public boolean hasOffer() {
    return !engine.offers.isEmpty();
  }

  /** Takes the oldest offer, if there still is one. */
  public @Nullable G takeOffer() {
    return engine.offers.poll(p);
  }

  /** Takes a goroutine that has been spawned or woken from inside. */
  public @Nullable G pollRunnable() {
    G g = p.queue.poll();
    if (g == null) {
      g = p.queue.pollNext();
    }
    return g != null ? g : engine.global.poll(p.queue, 1, 1);
  }

  /** Undoes {@link #pollRunnable}, so that a census finds the goroutine. */
  public void giveBack(G g) {
    p.queue.add(g);
  }

  /** A goroutine. Returns whether the engine has a goroutine, a timer or an offer ready. */
  public boolean hasWork() {
    return !p.queue.isEmpty() || hasDueTimer() || hasOffer();
  }

  /** Runs {@code g} until it unmounts. If it stays runnable, it is the caller's to run again. */
  public Stop run(G g) {
    pointsToSkip = g.stack == null ? 0 : pointsAfter(g.stack.gmpWait());
    do {
      requeued = null;
      m.execute(g);
    } while (requeued == Stack.Requeue.NEXT && wasDuplicateWake(g));
    Stack stack = g.stack;
    if (stack == null) {
      return g.isDead() ? Stop.FINISHED : Stop.YIELDED; // There was no memory for a stack.
    }
    if (requeued == Stack.Requeue.NEXT) {
      intrusions.addOutsideWake(g, null); // While it unmounted.
    } else if (requeued != null) {
      return requeued == Stack.Requeue.LOCAL ? Stop.SAFE_POINT : Stop.YIELDED;
    }
    if (stack.waitReason != 0) {
      return Stop.GMP_WAIT;
    }
    Thread thread = stack.thread;
    return thread.getState() == Thread.State.WAITING && LockSupport.getBlocker(thread) != null
        ? Stop.JDK_WAIT
        : Stop.OTHER_WAIT;
  }

  /** {@link Park} has one, and a channel operation another as it returns. */
  private static int pointsAfter(@Nullable WaitReason reason) {
    return switch (reason) {
      case null -> 0;
      case CHAN_RECEIVE, CHAN_SEND, SELECT -> 2;
      default -> 1;
    };
  }

  /**
   * Taking a runnable thread's stack trace makes the JDK submit it again; see {@link StackWord}.
   */
  private static boolean wasDuplicateWake(G g) {
    return SimulatedGoroutines.threadOf(g).getState() != Thread.State.RUNNABLE;
  }

  @Override
  void safePoint(Stack stack) {
    if (pointsToSkip > 0) {
      pointsToSkip--;
    } else if (director.interrupts()) {
      stack.yieldTo(Stack.Requeue.LOCAL);
    }
  }

  @Override
  void requeue(G g, Stack.Requeue where) {
    requeued = where;
  }

  @Override
  void wokenFromOutside(G g) {
    intrusions.addOutsideWake(g, Thread.currentThread());
    LockSupport.unpark(m);
  }
}
