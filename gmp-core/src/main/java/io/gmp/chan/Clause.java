package io.gmp.chan;

import static java.util.Objects.requireNonNull;

import io.gmp.Call;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A case of {@link Select#select}, with its handler. It comes from {@link ReceiveChan#onReceive},
 * {@link SendChan#onSend}, {@link Select#onTimeout} or {@link Select#onDefault}. It only describes
 * the operation, so any number of selects may use it.
 *
 * @param <R> the handler's result
 * @param <X> what the handler throws besides {@link InterruptedException}
 */
public final class Clause<R extends @Nullable Object, X extends Exception> {
  /**
   * Turns a received element into the select's result.
   *
   * @param <T> the element
   * @param <R> the result
   * @param <X> what it throws besides {@link InterruptedException}
   */
  @FunctionalInterface
  public interface Handler<
      T extends @Nullable Object, R extends @Nullable Object, X extends Exception> {
    /**
     * Handles the element.
     *
     * @param element null if the channel is closed and drained
     * @return the select's result
     * @throws X if it fails
     * @throws InterruptedException if it is interrupted
     */
    R handle(T element) throws X, InterruptedException;
  }

  /** Adds the case to a select, and returns what to call if that case is chosen. */
  private final Function<Select, Call<? extends R, X>> addTo;

  /** Null unless this is a timeout or a default, which adds no case. */
  private final @Nullable Duration timeout;

  private Clause(Function<Select, Call<? extends R, X>> addTo, @Nullable Duration timeout) {
    this.addTo = addTo;
    this.timeout = timeout;
  }

  @SuppressWarnings("NullAway") // It misses the @Nullable in the wildcard's bound.
  static <T, R extends @Nullable Object, X extends Exception> Clause<R, X> receiving(
      ReceiveChan<T> chan, Handler<? super @Nullable T, ? extends R, X> handler) {
    requireNonNull(handler, "handler");
    return new Clause<R, X>(
        select -> {
          Select.ReceiveCase<T> added = select.receive(chan);
          return () -> handler.handle(added.closed() ? null : added.value());
        },
        null);
  }

  static <T, R extends @Nullable Object, X extends Exception> Clause<R, X> sending(
      SendChan<T> chan, T element, Call<? extends R, X> handler) {
    Chan.checkElement(element);
    requireNonNull(handler, "handler");
    return new Clause<R, X>(
        select -> {
          select.send(chan).set(element);
          return handler;
        },
        null);
  }

  static <R extends @Nullable Object, X extends Exception> Clause<R, X> timingOut(
      Duration timeout, Call<? extends R, X> handler) {
    requireNonNull(handler, "handler");
    return new Clause<R, X>(select -> handler, requireNonNull(timeout, "timeout"));
  }

  /** Runs the clauses in an empty select. Nothing is allocated between transfer and handler. */
  static <R extends @Nullable Object, X extends Exception> R choose(
      Select select, Clause<? extends R, ? extends X>[] clauses) throws X, InterruptedException {
    List<Call<? extends R, ? extends X>> handlers = new ArrayList<>(clauses.length);
    Call<? extends R, ? extends X> onTimeout = null;
    Duration limit = null;
    for (Clause<? extends R, ? extends X> clause : clauses) {
      Call<? extends R, ? extends X> handler = requireNonNull(clause, "clause").addTo.apply(select);
      if (clause.timeout == null) {
        handlers.add(handler);
      } else if (limit == null) {
        limit = clause.timeout;
        onTimeout = handler;
      } else {
        throw new IllegalArgumentException("a select can have only one timeout or default");
      }
    }
    Select.Case chosen = limit == null ? select.await() : awaitOrPoll(select, limit);
    return (chosen == null ? requireNonNull(onTimeout) : handlers.get(chosen.arm.index())).call();
  }

  /** With no time to wait it never queues, so two selects with a default cannot pair. */
  private static Select.@Nullable Case awaitOrPoll(Select select, Duration limit)
      throws InterruptedException {
    if (limit.isPositive()) {
      return select.await(limit);
    }
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    return select.poll();
  }
}
