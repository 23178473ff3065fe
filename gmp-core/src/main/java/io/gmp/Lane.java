package io.gmp;

import static io.gmp.internal.timer.Timer.NEVER;
import static java.util.Objects.requireNonNull;

import io.gmp.internal.lane.Admission;
import io.gmp.internal.sched.LaneState;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A group of goroutines with its own share of the Ps, and its own door. Go has no equivalent; the
 * models are Linux's {@code cpu.weight} and {@code cpu.max}.
 *
 * {@snippet :
 * Lane batch = Go.scheduler().lane("batch").background().maxProcs(1).build();
 * batch.spawn(() -> rebuildIndex());
 *
 * Lane api = Go.scheduler().lane("api").limit(200).maxWait(Duration.ofMillis(100)).build();
 * Response response = api.call(() -> handle(request));
 * }
 *
 * <p>Goroutines, adopted threads and the pieces of {@link Parallel} are in their starter's lane.
 * Callbacks of timers and contexts, and scheduled tasks, are in the lane of the code that asked for
 * them. All others are in the lane {@code "default"}, whose weight is 100.
 *
 * <p>Work that this interface starts from outside the lane is an <em>entry</em>. It needs a place
 * if the lane has a {@linkplain Builder#limit limit}, and frees that when its own body ends. Work
 * that is started from inside needs none. A goroutine that waits for a place has no stack. If it is
 * cancelled, it ends without running.
 *
 * <p>{@link #spawn}, {@link #async} and the executor never block their caller. If the lane is
 * closed, or too many wait already, an entry throws {@link RejectedExecutionException} at once.
 */
public sealed interface Lane extends AutoCloseable permits LaneHandle {
  /** {@return the name, which no other lane of its scheduler has} */
  String name();

  /**
   * Starts a goroutine in this lane. Once accepted, it waits for a place however long that takes.
   *
   * @param body its code
   * @return its handle
   */
  Goroutine spawn(Body body);

  /**
   * Starts a named goroutine in this lane.
   *
   * @param name any text, not necessarily unique
   * @param body its code
   * @return its handle
   */
  Goroutine spawn(String name, Body body);

  /**
   * Starts a goroutine that has a result in this lane. If it waits for a place for longer than
   * {@link Builder#maxWait}, it fails with {@link RejectedExecutionException} and never runs.
   *
   * @param <T> the result
   * @param callable its code
   * @return the task
   */
  <T extends @Nullable Object> Task<T> async(Callable<T> callable);

  /**
   * {@return an executor like {@link Scheduler#newExecutor}, whose tasks run in this lane} Those of
   * {@code execute} wait as {@link #spawn} does, and the others as {@link #async} does.
   */
  ExecutorService newExecutor();

  /**
   * {@return a factory like {@link Scheduler#threadFactory}, whose threads run in this lane} A
   * thread's start is the entry, and waits as {@link #spawn} does.
   */
  ThreadFactory threadFactory();

  /**
   * Moves the calling goroutine to this lane for one call, once the lane has a place for it. On a
   * thread that is not one of the scheduler's goroutines, it runs the call in a goroutine of the
   * lane, and waits for that.
   *
   * @param <T> the result
   * @param <X> what the call throws
   * @param call the call
   * @return its result
   * @throws X if the call does
   * @throws InterruptedException if the caller is interrupted before the call begins, or the call
   *     throws it. Another thread's interrupt is passed on to the goroutine.
   * @throws RejectedExecutionException if the lane refuses, or has no place within {@link
   *     Builder#maxWait}; the call then never runs
   */
  <T extends @Nullable Object, X extends Exception> T call(Call<T, X> call)
      throws X, InterruptedException;

  /** {@return the lane's figures, each read at its own moment} */
  Stats stats();

  /**
   * Refuses new entries, without waiting. Those that have been accepted go on, and the name is free
   * once they and their descendants have ended. Closing again does no harm.
   */
  @Override
  void close();

  /** A lane's figures. */
  sealed interface Stats permits LaneHandle.Figures {
    /** {@return the lane's name} */
    String name();

    /** {@return the time that its goroutines have spent on a thread, less blocking calls} */
    Duration runningTime();

    /** {@return how many goroutines are in the lane, apart from those that wait for a place} */
    long goroutines();

    /** {@return how many of them wait for a P} */
    long runnable();

    /** {@return how many entries wait for a place} */
    long waiting();

    /** {@return how many entries have been refused, at once or after waiting too long} */
    long rejected();
  }

  /** The settings of a lane. A value out of range throws {@link IllegalArgumentException}. */
  final class Builder {
    private static final int MAX_WEIGHT = 10_000;

    private final Scheduler scheduler;
    private final String name;
    private int weight = LaneState.DEFAULT_WEIGHT;
    private boolean background;
    private int maxProcs = LaneState.UNCAPPED;
    private int limit = Admission.UNLIMITED;
    private int maxWaiting = Admission.UNLIMITED;
    private long maxWaitNanos = NEVER;

    Builder(Scheduler scheduler, String name) {
      if (requireNonNull(name, "name").isEmpty()) {
        throw new IllegalArgumentException("a lane's name cannot be empty");
      }
      this.scheduler = scheduler;
      this.name = name;
    }

    /**
     * Sets the lane's share of the Ps while lanes compete; 100 by default. A lane of weight 300
     * then runs three times as long as one of 100. Shares are kept at switches and safe points.
     *
     * @param weight from 1 to 10,000
     * @return this
     */
    public Builder weight(int weight) {
      this.weight = (int) Scheduler.Builder.checkRange("weight", weight, 1, MAX_WEIGHT);
      return this;
    }

    /**
     * Makes the lane run when nothing else would. Other work does not wait out its slices.
     * Background lanes together get about 2 % of the Ps regardless, since their goroutines may hold
     * locks.
     *
     * @return this
     */
    public Builder background() {
      background = true;
      return this;
    }

    /**
     * Caps how many of the lane's goroutines compute at once, overruns included. The cap works by
     * not starting more, so it holds for code that has no safe point too; an endless loop of that
     * kind holds up its lane. Goroutines that wait or block do not count. One that is back from a
     * blocking call, or is a monitor's next owner, may pass the cap until its next safe point.
     *
     * @param count at least 1
     * @return this
     */
    public Builder maxProcs(int count) {
      maxProcs = (int) Scheduler.Builder.checkRange("maxProcs", count, 1, Integer.MAX_VALUE);
      return this;
    }

    /**
     * Limits how many entries are in progress. Further ones wait, and are admitted oldest first.
     *
     * @param count at least 1
     * @return this
     */
    public Builder limit(int count) {
      limit = (int) Scheduler.Builder.checkRange("limit", count, 1, Integer.MAX_VALUE);
      return this;
    }

    /**
     * Limits how many entries wait for a place. A further one is refused at once.
     *
     * @param count zero or more
     * @return this
     */
    public Builder maxWaiting(int count) {
      maxWaiting = (int) Scheduler.Builder.checkRange("maxWaiting", count, 0, Integer.MAX_VALUE);
      return this;
    }

    /**
     * Limits how long {@code async}, {@code submit} and {@code call} wait for a place. Other
     * entries have nobody to tell later, so they are refused at once or not at all.
     *
     * @param wait zero or more
     * @return this
     */
    public Builder maxWait(Duration wait) {
      if (requireNonNull(wait, "wait").isNegative()) {
        throw new IllegalArgumentException("maxWait cannot be negative: " + wait);
      }
      maxWaitNanos = TimeUnit.NANOSECONDS.convert(wait);
      return this;
    }

    /**
     * Adds the lane to its scheduler, and turns that one's accounting on.
     *
     * @return the lane
     * @throws IllegalArgumentException if the name is in use
     * @throws IllegalStateException if the scheduler is closed, or has 10,000 lanes already
     */
    public Lane build() {
      return LaneHandle.open(
          scheduler,
          new LaneState.Settings(name, weight, background, maxProcs),
          new Admission.Limits(limit, maxWaiting, maxWaitNanos));
    }
  }
}
