package io.gmp.internal.sched;

import static io.gmp.internal.timer.Timer.NEVER;

import io.gmp.internal.concurrent.Fields;
import io.gmp.internal.poll.PollerHost;
import java.lang.invoke.MethodHandles;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * One scheduler. It builds the kernel's parts, each from those built before it, and hands them to
 * the layers above. The package's comment defines the terms and gives a reading order.
 */
public final class Engine implements PollerHost {
  final Config config;

  /** The public object that stands for this engine. */
  final Object facade;

  final @Nullable Simulator simulator;
  final Probes probes = new Probes();
  final Accounting accounting = new Accounting();
  final Procs procs = new Procs();
  final GlobalQueue global = new GlobalQueue(Runtime.getRuntime().availableProcessors());
  final StackPool stackPool = new StackPool();
  final StackRegistry stacks = new StackRegistry();
  final SysmonSignal sysmon = new SysmonSignal();
  final GoroutineCount goroutines = new GoroutineCount(procs, global, sysmon);

  final Netpoll netpoll = new Netpoll(this);
  final Lanes lanes;
  final Offers offers;
  final ThreadStarter threads;
  final Idle idle;
  final Timers timers;
  final Standby standby;
  final Handoff handoff;
  final Ready ready;
  final Spawner spawner;
  final FindRunnable findRunnable;

  /** The diagnostics' state for this engine, made when first asked for. */
  private final AtomicReference<@Nullable Object> inspector = new AtomicReference<>();

  /** Creates an engine with idle Ps and no thread. */
  public Engine(Config config, Object facade) {
    this(config, facade, null);
  }

  /** Creates an engine that {@code simulator}, if there is one, will run. */
  public Engine(Config config, Object facade, @Nullable Simulator simulator) {
    this.config = config;
    this.facade = facade;
    this.simulator = simulator;
    lanes = new Lanes(this);
    offers = new Offers(this);
    threads = new ThreadStarter(this);
    idle = new Idle(this);
    timers = new Timers(procs, idle);
    standby = new Standby(this);
    handoff = new Handoff(this);
    ready = new Ready(this);
    spawner = new Spawner(this);
    findRunnable = new FindRunnable(this);
    growTo(config.firstProcs());
  }

  /** Adds idle Ps until there are {@code count}. One thread at a time. */
  public void growTo(int count) {
    int before = procs.count();
    P[] after = procs.growTo(count, this);
    for (int id = count - 1; id >= before; id--) {
      after[id].revive();
      idle.putP(after[id]);
    }
  }

  /** Initialises the kernel's hidden classes that a running goroutine would be the first to use. */
  public static void initializeClasses() {
    Fields.initialize(
        MethodHandles.lookup(),
        Accounting.class,
        BodyLoop.class,
        Guard.class,
        MainList.Spill.class,
        Timers.Alarm.class);
  }

  /** Returns the engine whose thread is under the caller, if any. */
  public static @Nullable Engine current() {
    M m = M.current();
    return m == null ? null : m.engine;
  }

  @Override
  public void announceWaiter() {
    idle.watch(NEVER);
  }

  /** Returns the diagnostics' state, or null if there is none yet. */
  public @Nullable Object inspector() {
    return inspector.get();
  }

  /** Installs the diagnostics' state; returns false if another came first. */
  public boolean installInspector(Object fresh) {
    return inspector.compareAndSet(null, fresh);
  }

  /** Returns whether a {@link Simulator} runs this engine. */
  public boolean isSimulated() {
    return simulator != null;
  }

  /** Returns the number of Ps. */
  public int maxProcs() {
    return procs.count();
  }

  public Config config() {
    return config;
  }

  public Probes probes() {
    return probes;
  }

  public Accounting accounting() {
    return accounting;
  }

  public Procs procs() {
    return procs;
  }

  public GlobalQueue global() {
    return global;
  }

  public StackPool stackPool() {
    return stackPool;
  }

  public StackRegistry stacks() {
    return stacks;
  }

  public SysmonSignal sysmon() {
    return sysmon;
  }

  public GoroutineCount goroutines() {
    return goroutines;
  }

  public Lanes lanes() {
    return lanes;
  }

  public Offers offers() {
    return offers;
  }

  public Netpoll netpoll() {
    return netpoll;
  }

  public ThreadStarter threads() {
    return threads;
  }

  public Idle idle() {
    return idle;
  }

  public Timers timers() {
    return timers;
  }

  public Standby standby() {
    return standby;
  }

  public Handoff handoff() {
    return handoff;
  }

  public Spawner spawner() {
    return spawner;
  }
}
