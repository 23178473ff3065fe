package io.gmp.internal.sched;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * One scheduler: its parts, and the way a woken goroutine becomes runnable ({@link #ready}). The
 * package's comment gives the vocabulary and a reading order.
 */
public final class Engine {
  final Config config;
  final AtomicLong ids = new AtomicLong(1);
  final GlobalQueue global = new GlobalQueue(Runtime.getRuntime().availableProcessors());

  /** The goroutines that used up a slice. */
  final SharedList preempted = new SharedList();

  final Probes probes = new Probes();
  final Offers offers = new Offers(this);
  final SpareStacks spareStacks = new SpareStacks();
  final StackRegistry stacks = new StackRegistry();
  final Spawner spawner = new Spawner(this);
  final Search search = new Search(this);
  final Idle idle = new Idle(this);
  final Watcher watcher = new Watcher(this);
  final Standby standby = new Standby(this);
  final Handoff handoff = new Handoff(this);
  final Threads threads = new Threads(this);
  final Timers timers = new Timers(this);
  final Netpoll netpoll = new Netpoll(this);
  final Shutdown shutdown = new Shutdown(this);
  final Resize resize = new Resize(this);
  final Refugees refugees = new Refugees();
  final Sysmon sysmon = new Sysmon(this);

  /** Made when diagnostics are first asked for. */
  final AtomicReference<@Nullable Inspector> inspector = new AtomicReference<>();

  /** The public object that stands for this engine. */
  final Object facade;

  /** The Ps in use, by id. {@link Resize} replaces the array and never changes it. */
  volatile P[] procs = new P[0];

  /** Set, before the engine has a thread, if it is simulated. */
  @Nullable Simulator simulator;

  /** Set, before the engine has a thread, if it will never be closed. */
  boolean permanent;

  /** Creates an engine with idle Ps and no thread. {@code facade} is its public face. */
  public Engine(Config config, Object facade) {
    this.config = config;
    this.facade = facade;
    resize.initialize();
  }

  /**
   * Starts sysmon, and the thread that starts Ms as they are needed.
   *
   * @throws LinkageError if this JDK does not behave as the engine assumes
   */
  public void start(boolean neverClosed) {
    permanent = neverClosed;
    if (Simulator.current() != null) {
      throw new IllegalStateException("a real scheduler cannot be started inside a simulation");
    }
    sysmon.start();
    threads.start();
  }

  /** Returns the engine whose thread is under the caller, if any. */
  public static @Nullable Engine current() {
    M m = M.current();
    return m == null ? null : m.engine;
  }

  /** Returns the {@link #facade} of {@link #current}, if any. */
  public static @Nullable Object currentFacade() {
    M m = M.current();
    return m == null ? null : m.facade;
  }

  /** Returns the calling goroutine, if the caller is one. */
  public static @Nullable G currentGoroutine() {
    Stack stack = Stack.current();
    return stack == null ? null : stack.g;
  }

  /** Returns what {@link #setGoroutineLocal} stored, or null on a plain thread. */
  public static @Nullable Object goroutineLocal() {
    Stack stack = Stack.current();
    return stack == null ? null : stack.local;
  }

  /** Stores one value for the calling goroutine, which must clear it again before it ends. */
  public static void setGoroutineLocal(@Nullable Object value) {
    requireNonNull(Stack.current()).local = value;
  }

  /** Returns whether a {@link Simulator} runs this engine. */
  public boolean isSimulated() {
    return simulator != null;
  }

  /** Returns the settings. */
  public Config config() {
    return config;
  }

  /** Returns the way in for new goroutines. */
  public Spawner spawner() {
    return spawner;
  }

  /** Returns the place for work that only an idle P should start. */
  public Offers offers() {
    return offers;
  }

  /** Returns the way to count goroutines and to close. */
  public Shutdown shutdown() {
    return shutdown;
  }

  /** Returns the way to change the number of Ps. */
  public Resize resize() {
    return resize;
  }

  /** Returns this engine's side of the network poller. */
  public Netpoll netpoll() {
    return netpoll;
  }

  /** Returns the number of Ps. */
  public int maxProcs() {
    return procs.length;
  }

  /** Returns whether some P has nothing to do. Reads only memory that busy Ps leave alone. */
  boolean wantsWork() {
    return idle.procs() != 0 || idle.spinners() != 0;
  }

  /** Queues a woken goroutine: in the waker's runnext if it has one of our Ps. Never waits. */
  void ready(G g) {
    if (Probes.armed()) {
      probes.readied(g);
    }
    M m = M.current();
    if (m == null || m.engine != this) {
      readyFromOutside(g);
    } else if (m.polled != null) {
      m.polled.add(g);
    } else {
      readyOn(m, g);
    }
  }

  void readyOn(M m, G g) {
    Guard guard = m.guard;
    int token = guard.enter();
    if (token == Guard.LOST) {
      readyFromOutside(g);
      return;
    }
    try {
      readyNext(m.p, g);
    } finally {
      guard.exit(token);
    }
  }

  /** The caller owns {@code p}. */
  void readyNext(P p, G g) {
    if (p.queue.addNext(g) && (!idle.hasNapper() || p.queue.size() > Thief.FEW)) {
      idle.wakeP();
    } else {
      idle.wakeForRunnext();
    }
  }

  private void readyFromOutside(G g) {
    if (simulator != null) {
      simulator.wokenFromOutside(g);
    } else if (!standby.offer(g)) {
      readyGlobal(g);
    }
  }

  void readyGlobal(G g) {
    global.inbox().add(g);
    idle.wakeP();
  }

  /** Returns whether any goroutine is queued outside the Ps. */
  boolean hasSharedWork() {
    return !global.isEmpty() || !preempted.isEmpty() || !standby.woken.isEmpty();
  }

  /** Returns whether an idle P would find a goroutine or an offer anywhere. */
  boolean hasQueuedWork() {
    if (hasSharedWork() || !offers.isEmpty()) {
      return true;
    }
    for (P p : procs) {
      if (!p.queue.isEmpty()) {
        return true;
      }
    }
    return false;
  }
}
