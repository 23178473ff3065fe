package io.gmp.internal.sched;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.concurrent.CompiledFlag;
import io.gmp.internal.jdk.VirtualThreads;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An engine's lanes, and which one each goroutine belongs to. {@link LaneChooser} decides which
 * lane a P serves. A hot path asks {@link #armed} first, which compiles to nothing until some
 * engine has a lane besides its default one.
 */
public final class Lanes {
  /** The name of the default lane. */
  public static final String DEFAULT_NAME = "default";

  /** The most lanes that an engine can have at once, besides the default one. */
  public static final int MAX_LANES = 10_000;

  private static final CompiledFlag ARMED = new CompiledFlag();

  final LaneState standard;
  final LaneChooser chooser;
  private final Accounting accounting;

  /** A simulation makes every choice itself, so there all goroutines share the default queue. */
  private final boolean simulated;

  final LaneRegistry registry = new LaneRegistry();

  private volatile boolean inUse;

  Lanes(Engine engine) {
    standard = new LaneState(this, engine.global);
    chooser = new LaneChooser(standard, engine.procs, engine.config.timeSliceNanos());
    accounting = engine.accounting;
    simulated = engine.isSimulated();
  }

  /** Returns whether any engine has had a lane. */
  public static boolean armed() {
    return ARMED.isOn();
  }

  /**
   * Adds a lane.
   *
   * @throws IllegalArgumentException if the name is in use
   * @throws IllegalStateException if there are too many lanes
   */
  public LaneState add(LaneState.Settings settings, Function<LaneState, Object> admission) {
    LaneState lane = new LaneState(this, settings, chooser);
    lane.setAdmission(admission.apply(lane));
    int count = registry.add(lane);
    try {
      chooser.ensureCapacity(count);
      accounting.turnOn();
      arm();
    } catch (VirtualMachineError e) {
      lane.close(); // Nobody else can, and that frees the name.
      throw e;
    }
    inUse = true;
    return lane;
  }

  /** A second caller must not go on while other threads still run code that knows of no lane. */
  private static synchronized void arm() {
    Extras.startInheriting();
    ARMED.set(true);
  }

  /** Returns the lanes besides the default one, less those that are closed and empty. */
  public List<LaneState> live() {
    return registry.live();
  }

  /** Returns whether this engine has had a lane. */
  public boolean areInUse() {
    return armed() && inUse;
  }

  /** Returns the default lane. */
  public LaneState standard() {
    return standard;
  }

  public LaneChooser chooser() {
    return chooser;
  }

  /** Returns the lane that {@code g} belongs to now. */
  public LaneState of(G g) {
    Membership membership = armed() ? g.membership() : null;
    return membership == null ? standard : membership.lane();
  }

  /** Returns the lane in whose queue {@code g} waits while it is runnable. */
  LaneState queuing(G g) {
    return simulated ? standard : of(g);
  }

  /** Returns whether {@code g} may join {@code p}'s own queue, which holds one lane at a time. */
  boolean fits(G g, P p) {
    return !armed() || queuing(g) == p.lane;
  }

  /**
   * Returns whether {@code g} must run though its lane is held back. The JVM has made it a
   * monitor's next owner, and nobody else can have that monitor until it has run.
   */
  boolean mustRunRegardless(G g, LaneState lane) {
    Stack stack = g.stack;
    return lane.canBeHeldBack() && stack != null && VirtualThreads.isUnblocked(stack.thread);
  }

  /** Counts a new goroutine in its lane. One that inherited another engine's has none here. */
  void enrol(G g) {
    Membership membership = g.membership();
    if (membership == null) {
      return;
    }
    if (membership.lane().owner == this) {
      membership.beginAll();
    } else {
      g.ensureExtras().membership = null;
    }
  }

  /** Moves goroutines whose I/O is ready to their lanes' queues. The caller must then wake a P. */
  void addPolled(GList ready) {
    GlobalQueue global = standard.queue;
    if (!areInUse()) {
      global.addPolled(ready);
      return;
    }
    for (G g = ready.poll(); g != null; g = ready.poll()) {
      if (global.wokenGoFirst()) {
        queuing(g).queue.addWoken(g);
      } else {
        queuing(g).queue.add(g);
      }
    }
  }

  /** Returns whether the calling goroutine, if there is one, is inside {@code lane}. */
  public static boolean isCallerInside(LaneState lane) {
    G caller = G.current();
    Membership membership = caller == null ? null : caller.membership();
    return membership != null && membership.includes(lane);
  }

  /** Moves the calling goroutine to {@code lane}, until {@link #moveCallerBack}. */
  public static void moveCaller(LaneState lane, Membership.@Nullable Entry entry) {
    Stack stack = requireNonNull(Stack.current());
    G g = requireNonNull(stack.g);
    g.ensureExtras();
    Membership inner = new Membership(lane, entry, g.membership());
    lane.countGoroutines(1);
    try {
      switchTo(stack, inner, Stack.Requeue.GLOBAL);
    } catch (VirtualMachineError e) {
      g.ensureExtras().membership = inner.outer(); // The caller will not move back.
      inner.end();
      throw e;
    }
  }

  /** Undoes {@link #moveCaller}, and frees the place. */
  public static void moveCallerBack() {
    Stack stack = requireNonNull(Stack.current());
    Membership inner = requireNonNull(requireNonNull(stack.g).membership());
    inner.end();
    switchTo(stack, inner.outer(), Stack.Requeue.WOKEN);
  }

  private static void switchTo(Stack stack, @Nullable Membership membership, Stack.Requeue where) {
    M m = requireNonNull(M.current());
    G g = requireNonNull(stack.g);
    m.meter.stop(g); // So far, the stretch is the old lane's.
    g.ensureExtras().membership = membership;
    if (stack.inSyscall) {
      return; // It moves when the blocking call ends.
    }
    m.meter.start(g);
    if (!m.lanes.isServed(g, m)) {
      yieldToOwnLane(stack, where);
    }
  }

  /** Returns whether {@code m} has a P that serves the lane of its goroutine {@code g}. */
  private boolean isServed(G g, M m) {
    return fits(g, m.p) && !m.guard.isLost();
  }

  /**
   * Yields the calling goroutine, so that it goes on with a P that serves its lane. If it is pinned
   * it cannot, and just goes on; but in a lane that has a cap it waits on its own thread.
   */
  static void yieldToOwnLane(Stack stack, Stack.Requeue where) {
    if (!stack.yieldTo(where)) {
      // Waiting here would need another thread, and so memory too. It tries again later.
      requireNonNull(M.current()).preempt = true;
      return;
    }
    Lanes lanes = stack.engine.lanes;
    G g = requireNonNull(stack.g);
    if (lanes.queuing(g).isCapped() && !lanes.isServed(g, requireNonNull(M.current()))) {
      ThreadLock.yieldPinned(stack, where);
    }
  }
}
