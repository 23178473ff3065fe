package io.gmp.internal.inspect;

import static io.gmp.internal.timer.Timer.NEVER;
import static java.util.Objects.requireNonNull;

import io.gmp.internal.Failures;
import io.gmp.internal.jdk.Log;
import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.G;
import io.gmp.internal.sched.Idle;
import io.gmp.internal.sched.LaneState;
import io.gmp.internal.sched.Lanes;
import io.gmp.internal.sched.M;
import io.gmp.internal.sched.P;
import io.gmp.internal.sched.Probes;
import io.gmp.internal.sched.Procs;
import io.gmp.internal.sched.Stack;
import io.gmp.internal.sched.StackRegistry;
import io.gmp.internal.sched.ThreadStarter;
import io.gmp.internal.wait.WaitReason;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What diagnostics may ask of an engine. None of it needs a P, or waits for a lock that a goroutine
 * could be holding while it is stuck in a queue.
 */
public final class Inspector {
  /** For {@link #census}: read every stack. */
  public static final int ALL_FRAMES = Integer.MAX_VALUE;

  /**
   * A leak check's result.
   *
   * @param collected false if the collector ignored the request, so that nothing was checked
   * @param earlier the leaks of earlier checks
   * @param proven those of this one
   */
  public record Verdict(boolean collected, LeakRecord earlier, List<GoroutineSnapshot> proven) {}

  final Engine engine;
  final AtomicReference<@Nullable Tracer> tracer = new AtomicReference<>();

  private final Procs procs;
  private final StackRegistry stacks;
  private final Probes probes;
  private final Idle idle;
  private final TerminationActions atTermination = new TerminationActions();
  private final LeakProof proof;
  private final Durations runnableTimes = new Durations();
  private final AtomicReference<@Nullable RunnableSampler> sampler = new AtomicReference<>();
  private final List<BooleanSupplier> laneWatchers = new CopyOnWriteArrayList<>();
  private volatile LeakRecord leaks = LeakRecord.EMPTY;

  private Inspector(Engine engine) {
    this.engine = engine;
    procs = engine.procs();
    stacks = engine.stacks();
    probes = engine.probes();
    idle = engine.idle();
    proof = new LeakProof(stacks);
  }

  /** Returns the engine's one inspector. */
  public static Inspector of(Engine engine) {
    if (engine.inspector() == null) {
      Inspector fresh = new Inspector(engine);
      fresh.atTermination.attachTo(fresh.probes); // Before anybody can add an action.
      if (!engine.installInspector(fresh)) {
        fresh.probes.detach(fresh.atTermination);
      }
    }
    return (Inspector) requireNonNull(engine.inspector());
  }

  /** Returns the scheduler's name. */
  public String name() {
    return engine.config().name();
  }

  /** Returns the counters and queue lengths, at a cost that grows only with the Ps. */
  public Gauges gauges() {
    return GaugeReader.read(engine);
  }

  /** Returns whether the engine is a simulation's, which bypasses the hooks in the JDK. */
  public boolean isSimulated() {
    return engine.isSimulated();
  }

  /** Returns whether waits on JDK sockets come to the engine's own poll. */
  public boolean hooksJdkSockets() {
    return !engine.isSimulated() && engine.netpoll().takesJdkSockets();
  }

  /** Returns the figures of each lane, the default one first; none if there has been no other. */
  public List<LaneGauges> lanes() {
    return engine.lanes().areInUse() ? LaneGauges.readAll(engine, ms()) : List.of();
  }

  /** Returns the figures of one lane. Those of the default one need a look at all the others. */
  public LaneGauges lane(LaneState lane) {
    return lane.equals(engine.lanes().standard())
        ? lanes().getFirst()
        : LaneGauges.read(engine, lane, ms());
  }

  /** Returns whether a close has begun. */
  public boolean isClosed() {
    return engine.goroutines().isClosed();
  }

  /** Returns whether a close has ended. */
  public boolean isTerminated() {
    return engine.goroutines().isTerminated();
  }

  /** Returns the lanes that {@link #lanes} describes, without reading their figures. */
  public List<LaneState> liveLanes() {
    Lanes lanes = engine.lanes();
    return lanes.areInUse()
        ? Stream.concat(Stream.of(lanes.standard()), lanes.live().stream()).toList()
        : List.of();
  }

  /** Has {@code watcher} called by whoever builds a lane, until it returns false. */
  public void watchLanes(BooleanSupplier watcher) {
    laneWatchers.add(watcher);
  }

  /** Tells the watchers of a new lane. They may run user code. */
  public void laneAdded() {
    for (BooleanSupplier watcher : List.copyOf(laneWatchers)) {
      try {
        if (!watcher.getAsBoolean()) {
          laneWatchers.remove(watcher);
        }
      } catch (RuntimeException e) {
        warn("could not publish the metrics of a lane", e);
      }
    }
  }

  /** Returns the Ms, newest first. */
  public List<Gauges.Machine> machines() {
    return ms().stream().map(GaugeReader::read).toList();
  }

  List<M> ms() {
    Thread[] all = new Thread[2 * ThreadStarter.GROUP.activeCount()];
    return Arrays.stream(all, 0, ThreadStarter.GROUP.enumerate(all))
        .filter(thread -> thread instanceof M m && m.engine() == engine)
        .map(M.class::cast)
        .sorted(Comparator.comparingLong(M::threadId).reversed())
        .toList();
  }

  /**
   * Counts the goroutines in each phase, less the runnable ones that have not started. It visits
   * each, but reads no frames.
   */
  public Map<G.Phase, Integer> countByPhase() {
    Map<G.Phase, Integer> counts = new EnumMap<>(G.Phase.class);
    counts.put(G.Phase.WAITING, Census.countAwaitingAdmission(engine.lanes()));
    for (Stack stack : stacks.snapshot()) {
      if (stack.goroutine() != null) {
        counts.merge(stack.phase(), 1, Integer::sum);
      }
    }
    return counts;
  }

  /**
   * Returns the live goroutines, by id. Reading frames is nearly all of the cost, so a caller may
   * limit how many goroutines of the same state, wait reason and creator have theirs read.
   */
  public List<GoroutineSnapshot> census(int readsPerKind) {
    return Census.take(engine, readsPerKind);
  }

  /** Returns the deadlocks among JDK locks and monitors. It reads only their members' frames. */
  public List<List<LockCycles.Member>> lockCycles() {
    return new LockCycles(stacks.snapshot()).find();
  }

  /** Returns those of the started goroutines {@code ids} that still live, with their frames. */
  public List<GoroutineSnapshot> lookUp(Set<Long> ids) {
    return Census.lookUp(engine, ids);
  }

  /** Returns the leaks proven so far. */
  public LeakRecord leaks() {
    return leaks;
  }

  /** Runs a {@link LeakProof}, and so a full collection. An interrupt does not cut it short. */
  public Verdict proveLeaks() {
    return proveLeaks(false);
  }

  /** As {@link #proveLeaks()}; with {@code jdkWaits}, also for the JDK's untimed parks. */
  public Verdict proveLeaks(boolean jdkWaits) {
    // A calling goroutine parks meanwhile, so its P clears stale references to stolen goroutines.
    return callOnOwnThread(() -> prove(jdkWaits), "-leaks");
  }

  private synchronized Verdict prove(boolean jdkWaits) {
    LeakRecord earlier = leaks;
    List<GoroutineSnapshot> proven = new ArrayList<>();
    try {
      return new Verdict(proof.run(jdkWaits, proven), earlier, proven);
    } finally {
      try {
        leaks = proven.isEmpty() ? earlier : earlier.plus(proven);
      } finally {
        engine.goroutines().countFinishesWithoutP(proven.size());
      }
    }
  }

  /** Returns a number that stays the same only while no P has done anything. */
  public long activity() {
    long sum = 0;
    for (P p : procs.all()) {
      sum += p.progress();
    }
    return sum;
  }

  /** Returns whether no P is busy and no timer pending. */
  public boolean isIdle() {
    return idle.areAllIdle() && procs.earliestTimer() == NEVER && !idle.hasQueuedWork();
  }

  /** Returns whether every started goroutine is in a wait that a proof could show to be endless. */
  public boolean areAllAsleep() {
    if (leaks.hasJdkWaits()) {
      return false; // A program may wait for ever on a latch on purpose, though that is proven.
    }
    for (Stack stack : stacks.snapshot()) {
      if (stack.goroutine() != null
          && !(stack.isParked() && LeakProof.couldLeak(WaitReason.of(stack)))) {
        return false;
      }
    }
    return true;
  }

  /** Starts or stops adding to {@link #runnableTimes}. */
  public void sampleRunnableTime(boolean on) {
    if (!on) {
      RunnableSampler old = sampler.getAndSet(null);
      if (old != null) {
        probes.detach(old);
      }
    } else if (sampler.get() == null) {
      RunnableSampler fresh = new RunnableSampler(runnableTimes);
      probes.attach(fresh); // First, so that whoever finds it there can detach it.
      if (!sampler.compareAndSet(null, fresh)) {
        probes.detach(fresh);
      }
    }
  }

  /** Returns whether {@link #runnableTimes} is being added to. */
  public boolean samplesRunnableTime() {
    return sampler.get() != null;
  }

  /** Returns the sampled times from becoming runnable to running. */
  public Durations runnableTimes() {
    return runnableTimes;
  }

  /**
   * Returns for how many nanoseconds the oldest sampled goroutine that is still queued has been.
   */
  public long longestQueued() {
    RunnableSampler current = sampler.get();
    return current == null ? 0 : current.longestQueued();
  }

  /**
   * Has {@code action} run as the engine ends, on sysmon, before a close returns.
   *
   * @return false, having done nothing, if it has ended already
   */
  public boolean atTermination(Runnable action) {
    return atTermination.add(action);
  }

  /** Undoes {@link #atTermination}. */
  public void forget(Runnable action) {
    atTermination.remove(action);
  }

  /** Logs that the scheduler {@code what}, without waiting for the logger. */
  public void warn(String what, Throwable cause) {
    Log.warn(engine.config().title() + " " + what, cause);
  }

  /** Runs {@code work} on a thread from {@link #start}, and waits for it despite interrupts. */
  public <T> T callOnOwnThread(Supplier<T> work, String suffix) {
    try {
      return CompletableFuture.supplyAsync(work, task -> start(task, suffix)).join();
    } catch (CompletionException e) {
      throw Failures.unchecked(requireNonNull(e.getCause()));
    }
  }

  /** Starts a daemon platform thread that is named after the scheduler. */
  public Thread start(Runnable task, String suffix) {
    Thread thread = engine.threads().newThread(task, suffix);
    thread.start();
    return thread;
  }
}
