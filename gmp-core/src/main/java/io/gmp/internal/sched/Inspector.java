package io.gmp.internal.sched;

import static io.gmp.internal.timer.Timer.NEVER;
import static java.util.Objects.requireNonNull;

import io.gmp.internal.Failures;
import io.gmp.internal.observation.Durations;
import io.gmp.internal.observation.Gauges;
import io.gmp.internal.observation.LeakRecord;
import io.gmp.internal.observation.Sighting;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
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
  public record Verdict(boolean collected, LeakRecord earlier, List<Sighting> proven) {}

  final Engine engine;
  final AtomicReference<@Nullable Tracer> tracer = new AtomicReference<>();

  private final LeakProof proof;
  private final Durations runnableTimes = new Durations();
  private final AtomicReference<@Nullable RunnableSampler> sampler = new AtomicReference<>();
  private volatile LeakRecord leaks = LeakRecord.EMPTY;

  private Inspector(Engine engine) {
    this.engine = engine;
    proof = new LeakProof(engine);
  }

  /** Returns the engine's one inspector. */
  public static Inspector of(Engine engine) {
    if (engine.inspector.get() == null) {
      engine.inspector.compareAndSet(null, new Inspector(engine));
    }
    return requireNonNull(engine.inspector.get());
  }

  /** Returns the scheduler's name. */
  public String name() {
    return engine.config.name();
  }

  /** Returns the counters and queue lengths, at a cost that grows only with the Ps. */
  public Gauges gauges() {
    return GaugeReader.read(engine);
  }

  /** Returns the Ms, newest first. */
  public List<Gauges.Machine> machines() {
    return ms().stream().map(GaugeReader::read).toList();
  }

  List<M> ms() {
    Thread[] all = new Thread[2 * Threads.GROUP.activeCount()];
    return Arrays.stream(all, 0, Threads.GROUP.enumerate(all))
        .filter(thread -> thread instanceof M m && m.engine == engine)
        .map(M.class::cast)
        .sorted(Comparator.comparingLong(M::threadId).reversed())
        .toList();
  }

  /** Counts the started goroutines in each phase. It visits each, but reads no frames. */
  public Map<G.Phase, Integer> countStarted() {
    Map<G.Phase, Integer> counts = new EnumMap<>(G.Phase.class);
    for (Stack stack : engine.stacks.snapshot()) {
      if (stack.g != null) {
        counts.merge(stack.phase(), 1, Integer::sum);
      }
    }
    return counts;
  }

  /**
   * Returns the live goroutines, by id. Reading frames is nearly all of the cost, so a caller may
   * limit how many goroutines of the same state, wait reason and creator have theirs read.
   */
  public List<Sighting> census(int readsPerKind) {
    return new Census(readsPerKind).take(engine);
  }

  /** Returns the leaks proven so far. */
  public LeakRecord leaks() {
    return leaks;
  }

  /** Runs a {@link LeakProof}, and so a full collection. An interrupt does not cut it short. */
  public Verdict proveLeaks() {
    // A calling goroutine parks, which has its P forget the goroutines that were stolen from it.
    return callOnOwnThread(this::prove, "-leaks");
  }

  private synchronized Verdict prove() {
    LeakRecord earlier = leaks;
    List<Sighting> proven = new ArrayList<>();
    try {
      return new Verdict(proof.run(proven), earlier, proven);
    } finally {
      try {
        leaks = proven.isEmpty() ? earlier : earlier.plus(proven);
      } finally {
        engine.shutdown.countFinishesWithoutP(proven.size());
      }
    }
  }

  /** Returns a number that stays the same only while no P has done anything. */
  public long activity() {
    long sum = 0;
    for (P p : engine.resize.all()) {
      sum += p.progress();
    }
    return sum;
  }

  /** Returns whether no P is busy and no timer pending. */
  public boolean isIdle() {
    return engine.idle.procs() == engine.procs.length
        && engine.timers.earliest() == NEVER
        && !engine.hasQueuedWork();
  }

  /** Returns whether every started goroutine is in a wait that a proof could show to be endless. */
  public boolean areAllAsleep() {
    for (Stack stack : engine.stacks.snapshot()) {
      if (stack.g != null && !(stack.isParked() && LeakProof.couldLeak(stack.gmpWait()))) {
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
        engine.probes.detach(old);
      }
    } else if (sampler.get() == null) {
      RunnableSampler fresh = new RunnableSampler(runnableTimes);
      engine.probes.attach(fresh); // First, so that whoever finds it there can detach it.
      if (!sampler.compareAndSet(null, fresh)) {
        engine.probes.detach(fresh);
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
   * Has {@code action} run as the engine ends, on sysmon, before a close returns.
   *
   * @return false, having done nothing, if it has ended already
   */
  public boolean atTermination(Runnable action) {
    return engine.shutdown.atTermination(action);
  }

  /** Undoes {@link #atTermination}. */
  public void forget(Runnable action) {
    engine.shutdown.forget(action);
  }

  /** Logs that the scheduler {@code what}, without waiting for the logger. */
  public void warn(String what, Throwable cause) {
    Log.warn("scheduler " + Log.quote(name()) + " " + what, cause);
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
    Thread thread = engine.threads.newThread(task, suffix);
    thread.start();
    return thread;
  }
}
