package io.gmp.internal.sched;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.concurrent.Fields;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Times the stretches for which one M runs goroutines, and charges each to its goroutine. Callers
 * ask {@link Accounting#armed} first.
 *
 * <p>A switch reads the clock once: unless the M has had to search, the end of one stretch is the
 * start of the next. The meter's clock stands still while the M is known to be blocked.
 *
 * <p>Both {@link #clock} and a goroutine's {@link Extras#time} are stopwatches of one word, so that
 * any thread can read them. A stopped one holds its reading. A running one holds its reading less
 * that of the clock that drives it. The lowest bit says which.
 */
final class Meter {
  /** In place of the meter of a goroutine that has an account and has not run. */
  static final Meter NEVER_RAN = new Meter(new Accounting(), null);

  private static final long RUNNING = 1;
  private static final long UNKNOWN = -1;

  /** What a lane pays for a run that is not timed, so that such runs cannot keep a P for ever. */
  private static final long UNTIMED_RUN_NANOS = 1_000;

  private static final long LONGER_THAN_ANY_TURN = Long.MAX_VALUE / 2;

  private static final VarHandle CLOCK = Fields.handle(MethodHandles.lookup(), "clock", long.class);
  private static final VarHandle TIME;

  static {
    try {
      TIME = MethodHandles.lookup().findVarHandle(Extras.class, "time", long.class);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("time", e);
    }
  }

  private final Accounting accounting;
  private final @Nullable Lanes lanes;

  /** Driven by {@link Clock}. The M and sysmon both stop and start it. */
  private volatile long clock = running(0, 0);

  /** When the present stretch began, or else when the last one ended; the M's own. */
  private long mark = UNKNOWN;

  // Running time that its lane has not been charged yet, since that takes a lock. The M's own.
  private @Nullable LaneState unflushedLane;
  private long unflushedNanos;

  /** The running time of all lanes since the P's turn began. The M's own. */
  private long turnNanos;

  Meter(Accounting accounting, @Nullable Lanes lanes) {
    this.accounting = accounting;
    this.lanes = lanes;
  }

  /** Begins a stretch of {@code g}, which the M is about to run. */
  @SuppressWarnings("ReferenceEquality")
  void start(G g) {
    if (!accounting.isOn()) {
      return;
    }
    Extras extras;
    try {
      extras = g.ensureExtras();
    } catch (OutOfMemoryError e) {
      return; // The goroutine must still run. Only this stretch goes uncounted.
    }
    if (mark == UNKNOWN) {
      mark = now();
    }
    if (extras.meter != this) {
      extras.meter = this; // Only if it differs: storing a reference costs a GC barrier.
    }
    TIME.setRelease(extras, running(extras.time >> 1, mark));
  }

  /** Ends the stretch of {@code g}, if one has begun. */
  void stop(G g) {
    Extras extras = g.extras();
    if (extras == null || !isRunning(extras.time)) {
      mark = UNKNOWN;
      chargeLane(extras, UNTIMED_RUN_NANOS);
      return;
    }
    long began = mark;
    mark = Math.max(began, now());
    charge(extras, reading(extras.time, began), mark - began);
  }

  /** The one place where running time is charged. */
  private void charge(Extras extras, long before, long nanos) {
    TIME.setRelease(extras, stopped(before + nanos));
    chargeLane(extras, nanos);
  }

  private void chargeLane(@Nullable Extras extras, long nanos) {
    if (lanes != null && lanes.areInUse()) {
      Membership membership = extras == null ? null : extras.membership;
      LaneState lane = membership == null ? lanes.standard : membership.lane();
      if (lane != unflushedLane) {
        flush();
        unflushedLane = lane;
      }
      unflushedNanos += nanos;
      turnNanos += nanos;
    }
  }

  long turnNanos() {
    return turnNanos;
  }

  /** Charges the lane, before the P's next turn is chosen. */
  void beginTurn() {
    flush();
    turnNanos = 0;
  }

  /** For an M that has just got a P, whose lane nobody has chosen. */
  void endTurn() {
    turnNanos = LONGER_THAN_ANY_TURN;
  }

  /** Charges the lane for all the time so far, though the stretch of {@code g} may go on. */
  void settle(@Nullable G g) {
    Extras extras = g == null ? null : g.extras();
    if (g != null && extras != null && isRunning(extras.time)) {
      stop(g);
      start(g);
    }
    flush();
  }

  /** Charges the lane for the stretches so far. */
  void flush() {
    long nanos = unflushedNanos;
    if (nanos != 0) {
      unflushedNanos = 0;
      requireNonNull(lanes).chooser.charge(requireNonNull(unflushedLane), nanos);
    }
  }

  /** Any thread, racily. Reports what no lane has been charged for, with {@code g}'s stretch. */
  void forEachUncharged(@Nullable G g, ObjLongConsumer<LaneState> action) {
    LaneState lane = unflushedLane;
    if (lane != null) {
      action.accept(lane, unflushedNanos);
    }
    long now = now();
    long began = mark;
    Extras extras = g == null ? null : g.extras();
    if (g != null && extras != null && isRunning(extras.time) && began != UNKNOWN) {
      action.accept(requireNonNull(lanes).of(g), Math.max(0, now - began));
    }
  }

  /** Says that time will pass before the next stretch, which must then read the clock itself. */
  void skip() {
    mark = UNKNOWN;
  }

  /** Any thread. Stops the clock while the M is blocked, and starts it again. */
  void setBlocked(boolean blocked) {
    for (long word = clock; isRunning(word) == blocked; word = clock) {
      long real = Clock.now();
      long reading = reading(word, real);
      CLOCK.compareAndSet(this, word, blocked ? stopped(reading) : running(reading, real));
    }
  }

  private long now() {
    return reading(clock, Clock.now());
  }

  /** Any thread. Returns a goroutine's running time, with the stretch in progress. */
  static long read(Extras extras) {
    while (true) {
      long word = extras.time;
      long now = requireNonNull(extras.meter).now();
      VarHandle.acquireFence(); // The meter is this stretch's if the word has not changed.
      if (!isRunning(word) || word == extras.time) {
        return Math.max(0, reading(word, now));
      }
    }
  }

  private static long stopped(long reading) {
    return reading << 1;
  }

  private static long running(long reading, long driver) {
    return (reading - driver) << 1 | RUNNING;
  }

  private static boolean isRunning(long word) {
    return (word & RUNNING) != 0;
  }

  private static long reading(long word, long driver) {
    return (word >> 1) + (isRunning(word) ? driver : 0);
  }
}
