package io.gmp.diag;

import static java.util.Objects.requireNonNull;

import io.gmp.Scheduler;
import io.gmp.internal.Access;
import io.gmp.internal.inspect.GoroutineSnapshot;
import io.gmp.internal.inspect.Inspector;
import io.gmp.internal.inspect.LeakRecord;
import io.gmp.internal.inspect.format.Dump;
import io.gmp.internal.inspect.format.Group;
import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.G;
import io.gmp.internal.wait.Park;
import io.gmp.internal.wait.WaitReason;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Fails a test that leaves goroutines behind, like Go's goleak. It needs no proof, so unlike {@link
 * Diagnostics#leaks} it also finds a goroutine that loops, sleeps or reads for ever. It runs no
 * collection and cancels nothing. Tests that share a scheduler must not run side by side.
 *
 * {@snippet :
 * try (LeakCheck check = LeakCheck.start(Go.scheduler())) {
 *   fetchWithTimeout();
 * }
 * }
 */
public final class LeakCheck implements AutoCloseable {
  private static final Duration GRACE = Duration.ofSeconds(2);
  private static final long FIRST_PAUSE_NANOS = 100_000;
  private static final long MAX_PAUSE_NANOS = 50_000_000;

  /** How long to retry a census that may have missed goroutines as they moved between queues. */
  private static final long START_NANOS = 100_000_000;

  /** A report of more goroutines than this groups similar ones. */
  private static final int MAX_PARAGRAPHS = 100;

  private final Engine engine;
  private final Inspector inspector;
  private final Duration grace;
  private final Set<Long> before = new HashSet<>();
  private final int leaksBefore;
  private volatile boolean closed;

  private LeakCheck(Engine engine, Duration grace) {
    this.engine = engine;
    this.grace = grace;
    inspector = Inspector.of(engine);
    long deadline = Clock.after(START_NANOS);
    for (int round = 0; ; round++) {
      List<GoroutineSnapshot> seen = inspector.census(0);
      seen.forEach(snapshot -> before.add(snapshot.id()));
      if (isComplete(seen) || Clock.now() >= deadline) {
        break;
      }
      pause(round);
    }
    leaksBefore = inspector.leaks().listed().size();
  }

  /**
   * Notes which goroutines exist now. The others will have two seconds to end.
   *
   * @param scheduler the one to watch
   * @return a check to close at the end of the test
   */
  public static LeakCheck start(Scheduler scheduler) {
    return start(scheduler, GRACE);
  }

  /**
   * Notes which goroutines exist now.
   *
   * @param scheduler the one to watch
   * @param grace how long {@link #close} waits for the others to end
   * @return a check to close at the end of the test
   */
  public static LeakCheck start(Scheduler scheduler, Duration grace) {
    checkGrace(grace);
    return new LeakCheck(Access.get().engineOf(requireNonNull(scheduler, "scheduler")), grace);
  }

  static void checkGrace(Duration grace) {
    if (requireNonNull(grace, "grace").isNegative()) {
      throw new IllegalArgumentException("grace must not be negative: " + grace);
    }
  }

  /**
   * Waits for the goroutines spawned since the start, other than the caller, and returns as soon as
   * they have ended. An interrupt does not cut the wait short. A second call does nothing.
   *
   * @throws AssertionError if any are left after the grace, or were proven leaks meanwhile; it
   *     lists them with their names and stacks
   */
  @Override
  public void close() {
    if (closed) {
      return;
    }
    closed = true;
    G caller = G.current();
    if (caller != null && engine.equals(Engine.current())) {
      before.add(caller.id());
    }
    awaitEnds();
    List<GoroutineSnapshot> leaks = inspector.leaks().listed();
    List<GoroutineSnapshot> left =
        Stream.concat(
                inspector.census(Inspector.ALL_FRAMES).stream(), leaks.stream().skip(leaksBefore))
            .filter(this::isNew)
            .toList();
    if (!left.isEmpty()) {
      throw new AssertionError(report(left));
    }
  }

  private void awaitEnds() {
    long deadline = Clock.after(grace);
    for (int round = 0; Clock.now() < deadline; round++) {
      List<GoroutineSnapshot> seen = inspector.census(0);
      if (seen.stream().noneMatch(this::isNew) && isComplete(seen)) {
        return;
      }
      pause(round);
    }
  }

  private boolean isNew(GoroutineSnapshot snapshot) {
    return !before.contains(snapshot.id());
  }

  private boolean isComplete(List<GoroutineSnapshot> seen) {
    return seen.size() >= engine.goroutines().live();
  }

  private static void pause(int round) {
    boolean interrupted = Thread.interrupted();
    long nanos = Math.min(FIRST_PAUSE_NANOS << Math.min(round, 10), MAX_PAUSE_NANOS);
    Park.park(WaitReason.SLEEP, Clock.after(nanos));
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private static String report(List<GoroutineSnapshot> left) {
    long now = Clock.now();
    String dump =
        left.size() > MAX_PARAGRAPHS
            ? Dump.grouped(Group.of(left, LeakRecord.EMPTY))
            : left.stream().map(one -> Dump.paragraph(one, now)).collect(Collectors.joining("\n"));
    return left.size()
        + (left.size() == 1 ? " goroutine" : " goroutines")
        + " left over:\n\n"
        + dump;
  }
}
