package io.gmp.sync;

import static io.gmp.internal.timer.Timer.NEVER;
import static java.util.Objects.requireNonNull;

import io.gmp.internal.jdk.Headroom;
import io.gmp.internal.sched.SafePoint;
import io.gmp.internal.wait.Gate;
import io.gmp.internal.wait.WaitReason;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import org.jspecify.annotations.Nullable;

/**
 * Lets overlapping calls for one key share one execution, like {@code singleflight.Group}. Nothing
 * is cached: a call that comes afterwards runs the work again.
 *
 * {@snippet :
 * var lookups = new SingleFlight<String, User>();
 * User user = lookups.call(id, () -> database.load(id));
 * }
 *
 * @param <K> the key
 * @param <V> the result, which may be null
 */
public final class SingleFlight<K, V extends @Nullable Object> {
  private final ConcurrentMap<K, Flight<V>> flights = new ConcurrentHashMap<>();

  /** Creates a group with no call in flight. */
  public SingleFlight() {}

  /**
   * Runs {@code work} on the caller, or waits for the call that is already running for {@code key}.
   * All get its result or its failure: an unchecked one as it is, a checked one as the cause of a
   * {@link java.util.concurrent.CompletionException}. Go calls this {@code Do}.
   *
   * <p>An interrupt concerns one caller alone. If it ends the work, one of those who were waiting
   * runs its own {@code work} for the rest. So put {@code context.call} around this call, not
   * inside {@code work}, whose failure all would share. A shared failure ignores {@link
   * Throwable#addSuppressed}.
   *
   * @param key what is asked for
   * @param work computes it
   * @return the shared result
   * @throws InterruptedException if the caller is interrupted while it waits or works
   * @throws IllegalStateException if the work asks for its own key, where Go would deadlock
   */
  public V call(K key, Callable<? extends V> work) throws InterruptedException {
    Headroom.ensure();
    requireNonNull(key, "key");
    requireNonNull(work, "work");
    SafePoint.poll();
    Flight<V> mine = new Flight<>();
    while (true) {
      Flight<V> running = flights.putIfAbsent(key, mine);
      if (running == null) {
        return lead(key, mine, work);
      }
      if (running.leader.equals(mine.leader)) {
        throw new IllegalStateException("a SingleFlight call asked for its own key");
      }
      running.hasFollowers = true;
      running.finished.await(WaitReason.WAITGROUP_WAIT, NEVER);
      if (!running.abandoned) {
        running.outcome.share(); // The leader may have missed the write above.
        return running.outcome.get();
      }
    }
  }

  private V lead(K key, Flight<V> flight, Callable<? extends V> work) throws InterruptedException {
    try {
      flight.outcome.record(work);
      if (flight.outcome.failure() instanceof InterruptedException interrupted) {
        flight.abandoned = true;
        throw interrupted;
      }
      // Interrupted I/O throws something else, and keeps the flag.
      flight.abandoned = flight.outcome.failure() != null && flight.leader.isInterrupted();
      if (flight.hasFollowers && !flight.abandoned) {
        flight.outcome.share();
      }
      return flight.outcome.get();
    } finally {
      flights.remove(key, flight);
      flight.finished.open();
    }
  }

  /**
   * Makes later calls for {@code key} start afresh. Those already waiting go on doing so.
   *
   * @param key what to forget
   */
  public void forget(K key) {
    flights.remove(requireNonNull(key, "key"));
    SafePoint.poll();
  }

  /** One execution. The leader writes the outcome, and opening the gate publishes it. */
  private static final class Flight<V extends @Nullable Object> {
    final Thread leader = Thread.currentThread();
    final Gate finished = new Gate();
    final Outcome<V> outcome = new Outcome<>();
    boolean abandoned;
    volatile boolean hasFollowers;
  }
}
