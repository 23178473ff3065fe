package io.gmp.sim;

import io.gmp.internal.jdk.FrozenThread;
import io.gmp.internal.sched.G;
import io.gmp.internal.wait.WaitReason;
import io.gmp.sim.SimulatedEngine.Stop;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A run's last turns, and a fingerprint of them all. A turn is the steps that one goroutine takes
 * in a row. Finding the line at which one ended costs a hundred steps, so that is done only on
 * request.
 */
final class History {
  private static final int KEPT = 24;

  private static final class Turn {
    final long number;
    final G g;
    final long time;
    @Nullable Stop stop;
    @Nullable WaitReason reason;
    @Nullable String site;

    Turn(long number, G g, long time) {
      this.number = number;
      this.g = g;
      this.time = time;
    }
  }

  private final @Nullable Turn[] turns = new Turn[KEPT];
  private final long locateFrom;
  private final boolean rerun;
  private @Nullable Turn current;
  private long count;
  private long fingerprint;
  private boolean ended;

  private History(long locateFrom, boolean rerun) {
    this.locateFrom = locateFrom;
    this.rerun = rerun;
  }

  /** Returns a history that has source lines only for the goroutines alive at the end. */
  static History plain() {
    return new History(Long.MAX_VALUE, false);
  }

  /** Returns a history that has every source line. */
  static History located() {
    return new History(0, false);
  }

  /** Returns a history for running this one's seed again, with the lines of the turns kept here. */
  History forRerun() {
    return new History(count - KEPT, true);
  }

  /** Returns the turns so far, for a report on a run that may yet go on. */
  History copy() {
    History copy = new History(locateFrom, rerun);
    copy.count = count;
    System.arraycopy(turns, 0, copy.turns, 0, KEPT);
    return copy;
  }

  boolean isRerun() {
    return rerun;
  }

  boolean isLocated() {
    return locateFrom <= Math.max(0, count - KEPT);
  }

  boolean matches(History other) {
    return count == other.count && fingerprint == other.fingerprint;
  }

  /** Called before each step, while the previous goroutine's frames still show where it stopped. */
  void begins(G g, long time) {
    Turn last = current;
    if (ended || (last != null && last.g.equals(g) && goesOn(last.stop))) {
      return;
    }
    if (last != null && last.number >= locateFrom) {
      locate(last);
    }
    fingerprint = SplitMix.mix(fingerprint + g.id()) + time;
    current = new Turn(count, g, time);
    turns[(int) (count++ % KEPT)] = current;
  }

  /** A wait for a monitor that the rest of the JVM holds must leave no trace. */
  private static boolean goesOn(@Nullable Stop stop) {
    return stop == Stop.SAFE_POINT || stop == Stop.YIELDED || stop == Stop.OTHER_WAIT;
  }

  /** Called after each step of a goroutine. */
  void stopped(Stop stop) {
    if (current != null && !ended) {
      current.stop = stop;
      current.reason = stop == Stop.GMP_WAIT ? SimulatedGoroutines.reasonOf(current.g) : null;
    }
  }

  /** Stops recording. Each live goroutine is still where its last turn ended. */
  void ends() {
    ended = true;
    Set<G> seen = new HashSet<>();
    for (Turn turn : kept().reversed()) {
      if (seen.add(turn.g)) {
        locate(turn);
      }
    }
  }

  private static void locate(Turn turn) {
    Thread thread = SimulatedGoroutines.threadIfAny(turn.g);
    if (thread != null) {
      turn.site = Frames.site(FrozenThread.of(thread).frames());
    }
  }

  private List<Turn> kept() {
    return Arrays.stream(turns)
        .filter(Objects::nonNull)
        .sorted(Comparator.comparingLong(turn -> turn.number))
        .toList();
  }

  /** Returns the turns kept, oldest first, a line each. */
  String text() {
    StringBuilder text = new StringBuilder();
    for (Turn turn : kept()) {
      String time =
          Duration.ofNanos(turn.time).toString().substring("PT".length()).toLowerCase(Locale.ROOT);
      text.append("  ").append(turn.number + 1).append(". [").append(time).append("] ");
      text.append(describe(turn)).append(turn.site == null ? "" : " " + turn.site).append('\n');
    }
    return text.toString();
  }

  private static String describe(Turn turn) {
    if (turn.g.id() == 0) {
      return "a timer fired";
    }
    return Problem.nameOf(turn.g)
        + switch (turn.stop) {
          case null -> " is running";
          case FINISHED -> " ended";
          case SAFE_POINT -> " was switched out";
          case YIELDED -> " yielded";
          case GMP_WAIT -> " blocked [" + turn.reason + "]";
          case JDK_WAIT, OTHER_WAIT -> " blocked";
        };
  }
}
