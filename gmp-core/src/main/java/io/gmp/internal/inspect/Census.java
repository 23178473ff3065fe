package io.gmp.internal.inspect;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.inspect.GoroutineSnapshot.GroupKey;
import io.gmp.internal.inspect.GoroutineSnapshot.Mark;
import io.gmp.internal.jdk.ThreadInsight;
import io.gmp.internal.jdk.VirtualThreads;
import io.gmp.internal.lane.Admission;
import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.G;
import io.gmp.internal.sched.Labels;
import io.gmp.internal.sched.LaneState;
import io.gmp.internal.sched.Lanes;
import io.gmp.internal.sched.M;
import io.gmp.internal.sched.P;
import io.gmp.internal.sched.Stack;
import io.gmp.internal.wait.WaitReason;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds an engine's goroutines: the unstarted in the queues, the others on their stacks.
 *
 * <p>It needs no P and stops nothing, so it works on an engine that is stuck. The result is not an
 * atomic snapshot: each goroutine is read at a different time, and one that is just being moved
 * from a queue to a stack may be missed.
 */
final class Census {
  /** What the hidden classes of lambdas and method references add to the name of their host. */
  private static final String LAMBDA = "$$Lambda";

  /** How many stacks a census with limited reads searches for the owners of monitors. */
  private static final int FEW_SUSPECTS = 10_000;

  // A million goroutines tend to have a handful of each.
  private final Map<List<StackTraceElement>, List<StackTraceElement>> traces = new HashMap<>();
  private final Map<GroupKey, GroupKey> keys = new HashMap<>();
  private final Map<Class<?>, String> creators = new HashMap<>();

  /** How many stacks have been read for each key without frames, and how many may be. */
  private final Map<GroupKey, Integer> reads = new HashMap<>();

  /** The lanes that goroutines wait for in a call, by the goroutine's id. */
  private final Map<Long, LaneState> awaitedLanes = new HashMap<>();

  private final int readsPerKind;
  private final List<Stack> stacks;
  private final LockOwners owners;

  /** Creates a census that reads the frames of every stack that it is given. */
  Census(List<Stack> stacks, LockOwners owners) {
    this(stacks, owners, Inspector.ALL_FRAMES);
  }

  private Census(List<Stack> stacks, LockOwners owners, int readsPerKind) {
    this.stacks = stacks;
    this.owners = owners;
    this.readsPerKind = readsPerKind;
  }

  /** Returns the live goroutines, by id. */
  static List<GoroutineSnapshot> take(Engine engine, int readsPerKind) {
    List<G> queued = queued(engine);
    List<Stack> stacks = engine.stacks().snapshot();
    int searched = readsPerKind == Inspector.ALL_FRAMES ? stacks.size() : FEW_SUSPECTS;
    LockOwners owners = new LockOwners(stacks, stacks.stream().limit(searched));
    return new Census(stacks, owners, readsPerKind).take(engine.lanes(), queued);
  }

  /** Returns the started goroutines of {@code engine} that have one of the {@code ids}. */
  static List<GoroutineSnapshot> lookUp(Engine engine, Set<Long> ids) {
    List<Stack> stacks = engine.stacks().snapshot();
    Census census = new Census(stacks, new LockOwners(stacks, stacks.stream().limit(FEW_SUSPECTS)));
    engine.lanes().live().forEach(census::noteCallers);
    List<GoroutineSnapshot> found = new ArrayList<>();
    for (Stack stack : stacks) {
      G g = stack.goroutine();
      GoroutineSnapshot snapshot =
          g != null && ids.contains(g.id()) ? census.snapshot(stack, false) : null;
      if (snapshot != null && ids.contains(snapshot.id())) {
        found.add(snapshot);
      }
    }
    return found;
  }

  /**
   * Loads the classes that {@link #waitReasonOf} uses, since runtime code must not load classes.
   */
  static void initialize() {
    var unused = WaitReason.values();
    var unused2 = ThreadInsight.waitOf(Thread.ofVirtual().unstarted(Census::initialize));
  }

  private List<GoroutineSnapshot> take(Lanes lanes, List<G> queued) {
    lanes.live().forEach(this::noteCallers);
    List<GoroutineSnapshot> seen = new ArrayList<>();
    for (G g : queued) {
      if (!g.isStarted()) {
        seen.add(snapshotUnstarted(g, lanes.of(g)));
      }
    }
    for (Stack stack : stacks) {
      GoroutineSnapshot snapshot = snapshot(stack, false);
      if (snapshot != null) {
        seen.add(snapshot);
      }
    }
    seen.sort(Comparator.comparingLong(GoroutineSnapshot::id));
    return latestOfEach(seen);
  }

  private void noteCallers(LaneState lane) {
    List<Long> callers = new ArrayList<>();
    requireNonNull(Admission.of(lane)).copyCallersTo(callers);
    callers.forEach(id -> awaitedLanes.put(id, lane));
  }

  /** Returns how many goroutines have not started because they wait for a place in a lane. */
  static int countAwaitingAdmission(Lanes lanes) {
    List<G> waiting = new ArrayList<>();
    lanes.live().forEach(lane -> requireNonNull(Admission.of(lane)).copyWaitingTo(waiting));
    return waiting.size();
  }

  /**
   * Reads the queues in the order in which goroutines pass through them, so that one that moves is
   * more likely to be seen twice than missed.
   */
  private static List<G> queued(Engine engine) {
    List<G> queued = new ArrayList<>();
    for (LaneState lane : engine.lanes().live()) {
      requireNonNull(Admission.of(lane)).copyWaitingTo(queued);
      lane.queue().copyTo(queued);
    }
    engine.global().copyTo(queued);
    for (P p : engine.procs().all()) {
      p.queue().copyTo(queued);
    }
    return queued;
  }

  private static List<GoroutineSnapshot> latestOfEach(List<GoroutineSnapshot> sorted) {
    List<GoroutineSnapshot> distinct = new ArrayList<>(sorted.size());
    for (GoroutineSnapshot snapshot : sorted) {
      if (!distinct.isEmpty() && distinct.getLast().id() == snapshot.id()) {
        distinct.removeLast();
      }
      distinct.add(snapshot);
    }
    return distinct;
  }

  private GoroutineSnapshot snapshotUnstarted(G g, LaneState lane) {
    boolean waits = g.awaitsAdmission();
    GroupKey key =
        new GroupKey(
            waits ? G.Phase.WAITING : G.Phase.RUNNABLE,
            waits ? WaitReason.LANE.toString() : "",
            null,
            !waits && lane.isHeldUp()
                ? Set.of(Mark.NOT_STARTED, Mark.LANE_HELD_UP)
                : Set.of(Mark.NOT_STARTED),
            creatorOf(g),
            List.of());
    return new GoroutineSnapshot(
        g.id(),
        g.parentId(),
        g.name(),
        0,
        g.labels(),
        lane.settings().name(),
        GoroutineSnapshot.MOVING,
        intern(key));
  }

  /** Returns the goroutine on {@code stack}, or null if there is none or it ends meanwhile. */
  @Nullable GoroutineSnapshot snapshot(Stack stack, boolean asLeaked) {
    G g = stack.goroutine();
    if (g == null) {
      return null;
    }
    G.Phase phase = stack.phase();
    Set<Mark> marks = marksOf(stack);
    if (asLeaked) {
      marks.add(Mark.LEAKED);
    }
    String reason = phase == G.Phase.WAITING ? waitReasonOf(stack) : "";
    LaneState lane = stack.engine().lanes().of(g);
    if (reason.equals(WaitReason.LANE.toString())) {
      lane = awaitedLanes.getOrDefault(g.id(), lane);
    } else if (lane.isHeldUp() && phase == G.Phase.RUNNING) {
      marks.add(Mark.HOLDS_UP_LANE);
    } else if (lane.isHeldUp() && phase == G.Phase.RUNNABLE) {
      marks.add(Mark.LANE_HELD_UP);
    }
    long stoppedAt = isStopped(stack) ? stack.stoppedAt() : GoroutineSnapshot.MOVING;
    String creator = creatorOf(g);
    List<StackTraceElement> frames = List.of();
    Blocker blocker = null;
    if (mayRead(new GroupKey(phase, reason, null, Set.copyOf(marks), creator, frames))) {
      frames =
          traces.computeIfAbsent(Arrays.asList(stack.thread().getStackTrace()), UserFrames::of);
      blocker = stack.waitCode() == 0 ? owners.blockerOf(stack.thread()) : null;
      creator = UserFrames.creator(creator, frames);
    } else {
      marks.add(Mark.FRAMES_NOT_READ);
    }
    Thread thread = stack.thread();
    String name = g.isStarted() ? thread.getName() : g.name();
    long threadId =
        stack.engine().isSimulated() ? 0 : thread.threadId(); // A replay's would differ.
    Labels labels = g.labels();
    if (g.isDead()) {
      return null; // The frames and the name may be its successor's.
    }
    GroupKey key = new GroupKey(phase, refine(reason, frames), blocker, marks, creator, frames);
    return new GoroutineSnapshot(
        g.id(),
        g.parentId(),
        name,
        threadId,
        labels,
        lane.settings().name(),
        stoppedAt,
        intern(key));
  }

  private boolean mayRead(GroupKey kind) {
    return readsPerKind == Integer.MAX_VALUE || reads.merge(kind, 1, Integer::sum) <= readsPerKind;
  }

  private static Set<Mark> marksOf(Stack stack) {
    Set<Mark> marks = EnumSet.noneOf(Mark.class);
    if (stack.isLocked()) {
      marks.add(Mark.LOCKED);
    } else if (ThreadInsight.isParkedPinned(stack.thread())) {
      marks.add(Mark.PINNED);
    }
    if (VirtualThreads.carrier(stack.thread()) instanceof M m && m.loss() == M.Loss.OVERRUN) {
      marks.add(Mark.OVERRUN);
    }
    return marks;
  }

  private static boolean isStopped(Stack stack) {
    return stack.isParked()
        || (VirtualThreads.carrier(stack.thread()) instanceof M m && m.heldP() == null);
  }

  /** Returns what the waiting goroutine on {@code stack} waits in, gmp's or the JDK's. */
  static String waitReasonOf(Stack stack) {
    WaitReason reason = WaitReason.of(stack);
    return reason != null ? reason.toString() : ThreadInsight.waitOf(stack.thread());
  }

  /**
   * Names the JDK's sleeps and socket waits as Go would. Only the frames tell them from other
   * parks.
   */
  static String refine(String reason, List<StackTraceElement> frames) {
    if (reason.isEmpty() || frames.isEmpty()) {
      return reason;
    }
    StackTraceElement top = frames.getFirst();
    return switch (top.getClassName()) {
      case "java.lang.Thread" ->
          top.getMethodName().startsWith("sleep") ? WaitReason.SLEEP.toString() : reason;
      case "sun.nio.ch.Poller" -> WaitReason.IO_WAIT.toString();
      default -> reason;
    };
  }

  private String creatorOf(G g) {
    Object body = g.body();
    return body == null ? "" : creators.computeIfAbsent(body.getClass(), Census::hostOf);
  }

  private static String hostOf(Class<?> body) {
    String name = body.getName();
    int suffix = name.indexOf(LAMBDA);
    return suffix < 0 ? name : name.substring(0, suffix);
  }

  private GroupKey intern(GroupKey key) {
    GroupKey known = keys.putIfAbsent(key, key);
    return known == null ? key : known;
  }
}
