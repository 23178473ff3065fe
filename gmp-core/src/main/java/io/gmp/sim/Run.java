package io.gmp.sim;

import io.gmp.Body;
import io.gmp.internal.jdk.MonitorPinning;
import io.gmp.internal.sched.G;
import io.gmp.internal.timer.Timer;
import io.gmp.internal.wait.Gate;
import io.gmp.internal.wait.WaitReason;
import io.gmp.sim.OutsideEvents.OutsideWake;
import io.gmp.sim.SimulatedEngine.Stop;
import java.time.Duration;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * One seed's run: it takes step after step until the body has ended or something is wrong, and then
 * clears up. When nobody is runnable a pending settle returns, or else the clock jumps.
 *
 * <p>The plain fields belong to the engine's M and to the goroutine mounted on it.
 */
final class Run implements SimulatedEngine.Director {
  private static final long DEFAULT_MAX_STEPS = 10_000_000;
  private static final Duration DEFAULT_MAX_STEP_TIME = Duration.ofSeconds(30);

  /** The steps that a failed run gets for its goroutines to end. Each goroutine adds a few more. */
  private static final long CLEAR_UP_STEPS = 100_000;

  /** How long to wait before reporting a deadlock, if an outside thread may yet wake somebody. */
  private static final long OUTSIDER_GRACE_NANOS = 1_000_000_000;

  private static final long POLL_NANOS = 10_000_000;

  final long seed;
  final RandomGenerator usersRandom;
  final History history;
  private final SplitMix random;
  private final SplitMix selectRandom;
  private final Chooser chooser;
  private final SimulatedEngine engine;
  private final OutsideEvents outside;
  private final SimulatedGoroutines goroutines;
  private final Candidates candidates;
  private final Monitors monitors;
  private final FutureTimeouts futureTimeouts = new FutureTimeouts();
  private final G main;

  private @Nullable Gate settling;
  private boolean clearingUp;

  /** What is wrong, from the moment it is noticed. Only the first problem counts. */
  private @Nullable Problem problem;

  long maxSteps = DEFAULT_MAX_STEPS;

  // Read racily by the Supervisor.
  long steps;
  @Nullable G running;

  volatile Duration maxStepTime = DEFAULT_MAX_STEP_TIME;
  volatile boolean aborted;
  volatile @Nullable Failure failure;

  Run(long seed, Body body, History history) {
    this.seed = seed;
    this.history = history;
    random = new SplitMix(seed);
    selectRandom = new SplitMix(random.nextLong());
    usersRandom = new SplitMix(random.nextLong());
    chooser = new Chooser(random);
    main = new MainGoroutine(body, this);
    engine = new SimulatedEngine(this, main);
    outside = engine.outside();
    goroutines = engine.goroutines();
    candidates = new Candidates(engine, chooser);
    monitors = new Monitors(goroutines, chooser);
  }

  /** Starts the run, and returns the thread that ends with it. */
  Thread start() {
    return engine.start();
  }

  @Override
  public void direct() {
    try {
      engine.spawnMain();
      while (problem == null && step()) {}
      if (problem == null && goroutines.liveCount() != 0) {
        problem = explainBlockedGoroutines();
      }
      if (problem != null) {
        failure = describe(problem);
        clearUp();
      }
    } catch (RuntimeException | Error e) {
      if (failure == null) {
        failure = new Failure(seed, Problem.thrown(e, "the simulation itself"), history, "");
      }
    }
  }

  /** Takes one step; returns false if there is none to take. */
  private boolean step() {
    collectFromOutside(0);
    if (isOverdue()) {
      fail(Problem.tooManySteps(maxSteps));
      return false;
    }
    if (problem != null && !clearingUp) {
      return false;
    }
    G next = monitors.isContended() ? pickUnderContention() : candidates.pick();
    if (next == null) {
      return (problem == null || clearingUp) && unblock();
    }
    steps++;
    if (candidates.claimG0(next)) {
      runG0(next);
    } else {
      run(next);
    }
    return true;
  }

  private boolean isOverdue() {
    return steps >= maxSteps || (aborted && !clearingUp);
  }

  private void collectFromOutside(long timeoutNanos) {
    OutsideWake wake = outside.pollOutsideWake(timeoutNanos);
    for (; wake != null; wake = outside.pollOutsideWake(0)) {
      if (!monitors.released(wake.g())) {
        fail(Problem.wokenFromOutside(wake.g(), wake.waker()));
        chooser.add(wake.g());
      }
    }
    if (outside.hadOutsideSpawn()) {
      fail(Problem.spawnedFromOutside());
    }
  }

  private @Nullable G pickUnderContention() {
    monitors.findHolders();
    while (monitors.awaitsRelease() && !aborted) {
      collectFromOutside(POLL_NANOS);
    }
    G nextOwner = monitors.takeNextOwner();
    if (nextOwner != null) {
      return nextOwner; // Nothing is collected first, so the wait does not change the schedule.
    }
    candidates.collect();
    G holder = monitors.takeHolder();
    if (holder != null) {
      return holder;
    }
    fail(monitors.blockedHolderProblem());
    return clearingUp ? chooser.pick() : null;
  }

  private void runG0(G g0) {
    if (engine.hasDueTimer() && (!engine.hasOffer() || random.nextInt(2) == 0)) {
      history.begins(g0, engine.now());
      engine.fireTimer(random);
      return;
    }
    G taken = engine.takeOffer();
    if (taken != null) {
      run(taken);
    }
  }

  private void run(G g) {
    history.begins(g, engine.now());
    running = g;
    Stop stop = engine.run(g);
    history.stopped(stop);
    switch (stop) {
      case SAFE_POINT -> chooser.addRunning(g);
      case YIELDED -> chooser.addYielding(g);
      case OTHER_WAIT -> examineWait(g);
      case GMP_WAIT -> {
        if (outside.waitsForNetwork()) {
          fail(Problem.breaksReplay(g, "waits for a real socket", "Net.pipe()"));
        }
      }
      case JDK_WAIT -> futureTimeouts.add(g, engine.now());
      case FINISHED -> {}
    }
  }

  private void examineWait(G g) {
    var wait = new JdkWait(g);
    if (wait.isForMonitor()) {
      monitors.add(g, wait.monitor());
      return;
    }
    Problem found = wait.problem();
    if (found != null) {
      fail(found);
    }
  }

  /** Called when all are blocked. Ends a settle or, while main lives, advances the clock. */
  private boolean unblock() {
    if (settling != null) {
      settling.open();
      settling = null;
      return true;
    }
    return (clearingUp ? goroutines.liveCount() != 0 : !main.isDead()) && advanceClock();
  }

  /** Moves the clock to the next timer; returns false if there is none. */
  private boolean advanceClock() {
    boolean advanced = engine.advanceClock();
    G overdue = futureTimeouts.pollOverdue(engine.now());
    if (overdue != null) {
      fail(Problem.missedFutureTimeout(overdue));
    }
    return advanced;
  }

  /** No other goroutine can run meanwhile, so this works only if the next step is a timer's. */
  @Override
  public boolean waitMounted() {
    boolean alone =
        chooser.isEmpty()
            && !engine.hasGoroutineReady()
            && !monitors.isContended()
            && settling == null;
    if (alone && !isOverdue() && (clearingUp || !main.isDead()) && advanceClock()) {
      steps++;
      engine.fireTimer(random);
      return true;
    }
    if (isOverdue()) {
      fail(Problem.tooManySteps(maxSteps));
    } else if (MonitorPinning.holdsCaller()) {
      fail(Problem.pinnedWait(running));
    } else {
      fail(Problem.tooDeepToWait(running));
    }
    return false;
  }

  private Problem explainBlockedGoroutines() {
    if (!main.isDead() && !history.isRerun() && outside.otherThreadsWereCreated()) {
      collectFromOutside(OUTSIDER_GRACE_NANOS);
    }
    if (problem != null) {
      return problem;
    }
    return main.isDead() ? Problem.leftOver(goroutines.liveCount()) : Problem.deadlock();
  }

  private void fail(Problem found) {
    if (problem == null) {
      problem = found;
    }
  }

  private Failure describe(Problem found) {
    history.ends();
    candidates.giveAllBack();
    return new Failure(seed, found, history, dump());
  }

  /** Any thread. */
  String dump() {
    return Failure.dumpOf(goroutines, engine.now());
  }

  private void clearUp() {
    clearingUp = true;
    maxSteps = steps + CLEAR_UP_STEPS + goroutines.liveCount() * (CLEAR_UP_STEPS / 1000);
    goroutines.cancelAll();
    while (step()) {}
    goroutines.abandonRest();
  }

  @Override
  public boolean shouldSwitch() {
    if (!chooser.isEmpty() || engine.hasWork() || monitors.isContended() || isOverdue()) {
      return true;
    }
    steps++;
    return false;
  }

  @Override
  public void panicked(G g, Throwable thrown) {
    fail(Problem.thrown(thrown, Problem.nameOf(g)));
  }

  @Override
  public long nextSeed() {
    return selectRandom.nextLong();
  }

  /** Called by a goroutine of this run. */
  void settle() throws InterruptedException {
    if (settling != null) {
      throw new IllegalStateException("another goroutine is already in Simulation.settle()");
    }
    Gate gate = new Gate();
    settling = gate;
    try {
      gate.await(WaitReason.SETTLE, Timer.NEVER);
    } finally {
      if (gate.equals(settling)) {
        settling = null;
      }
    }
  }

  /** Called by a goroutine of this run. */
  void limitSteps(long limit) {
    if (!clearingUp) {
      maxSteps = limit;
    }
  }
}
