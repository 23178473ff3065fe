package io.gmp.chan;

import static io.gmp.internal.timer.Timer.NEVER;
import static java.util.Objects.requireNonNull;

import io.gmp.Call;
import io.gmp.internal.chan.SelectCase;
import io.gmp.internal.chan.SelectOp;
import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.SafePoint;
import io.gmp.internal.sched.Simulator;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Waits for one of several channel operations, like {@code select}. Of the cases that are ready,
 * one is chosen uniformly at random, and only that one happens. For a single choice, call {@link
 * #select}. For a busy loop, build a select once, outside it: awaiting it again allocates nothing.
 *
 * {@snippet :
 * var select = new Select();
 * var job = select.receive(jobs);
 * select.receive(context.done());
 * while (select.await() == job && !job.closed()) handle(job.value());
 * }
 *
 * <p>A select has one owner at a time: using it while another goroutine waits in it throws {@link
 * IllegalStateException}. It may name a channel more than once, and never pairs with itself.
 * Interrupts work as in {@link Chan}.
 */
public final class Select {
  private final SelectOp selector;
  private final List<Case> cases = new ArrayList<>(4);

  /** Creates a select with no cases, which would wait for ever. */
  public Select() {
    this(false);
  }

  private Select(boolean inOrder) {
    selector = new SelectOp(inOrder);
  }

  /**
   * Creates a select in which the first ready case wins, in the order they were added. Go has none.
   * An element that was sent before a later case became ready is therefore received first. A case
   * that is always ready starves those after it.
   *
   * @return a select with no cases
   */
  public static Select inOrder() {
    return new Select(true);
  }

  /**
   * Waits for one of the clauses, and returns the result of its handler. The handler runs on the
   * caller, after the transfer.
   *
   * {@snippet :
   * String outcome =
   *     select(
   *         replies.onReceive(reply -> "got " + reply),
   *         requests.onSend(next, () -> "asked again"),
   *         onTimeout(Duration.ofSeconds(1), () -> "gave up"));
   * }
   *
   * @param <R> the result
   * @param <X> what the handlers throw
   * @param clauses with at most one {@link #onTimeout} or {@link #onDefault}
   * @return what the chosen clause's handler returned
   * @throws X if that handler does
   * @throws ClosedChanException if the chosen clause sends on a closed channel
   * @throws InterruptedException if the caller is interrupted first, and then no clause has
   *     happened; or if the handler throws it
   * @throws IllegalArgumentException if there are several timeouts or defaults
   */
  @SafeVarargs
  @SuppressWarnings("varargs") // The array is only read.
  public static <R extends @Nullable Object, X extends Exception> R select(
      Clause<? extends R, ? extends X>... clauses) throws X, InterruptedException {
    return Clause.<R, X>choose(new Select(), clauses);
  }

  /**
   * As {@link #select}, but the first ready clause wins, as in {@link #inOrder}.
   *
   * @param <R> the result
   * @param <X> what the handlers throw
   * @param clauses with at most one {@link #onTimeout} or {@link #onDefault}
   * @return what the chosen clause's handler returned
   * @throws X if that handler does
   * @throws ClosedChanException if the chosen clause sends on a closed channel
   * @throws InterruptedException if the caller is interrupted first, and then no clause has
   *     happened; or if the handler throws it
   * @throws IllegalArgumentException if there are several timeouts or defaults
   */
  @SafeVarargs
  @SuppressWarnings("varargs") // The array is only read.
  public static <R extends @Nullable Object, X extends Exception> R selectInOrder(
      Clause<? extends R, ? extends X>... clauses) throws X, InterruptedException {
    return Clause.<R, X>choose(inOrder(), clauses);
  }

  /**
   * Returns a clause that is chosen if no other is in time, like {@code case <-time.After(d)}.
   *
   * @param <R> the select's result
   * @param <X> what the handler throws
   * @param timeout the longest to wait, from the start of the select
   * @param handler gives the result
   * @return the clause
   */
  public static <R extends @Nullable Object, X extends Exception> Clause<R, X> onTimeout(
      Duration timeout, Call<? extends R, X> handler) {
    return Clause.timingOut(timeout, handler);
  }

  /**
   * Returns a clause that is chosen if no other is ready, like {@code default}.
   *
   * @param <R> the select's result
   * @param <X> what the handler throws
   * @param handler gives the result
   * @return the clause
   */
  public static <R extends @Nullable Object, X extends Exception> Clause<R, X> onDefault(
      Call<? extends R, X> handler) {
    return Clause.timingOut(Duration.ZERO, handler);
  }

  /**
   * Adds a case like {@code case v, ok := <-c}. A closed channel is always ready.
   *
   * @param <T> the element
   * @param chan the channel
   * @return the case
   */
  public <T> ReceiveCase<T> receive(ReceiveChan<? extends T> chan) {
    Chan<?> whole =
        switch (requireNonNull(chan, "chan")) {
          case Chan<?> itself -> itself;
          case ReceiveOnly<?> view -> view.chan();
        };
    var added = new ReceiveCase<T>(selector.add(whole.channel, false));
    cases.add(added);
    return added;
  }

  /**
   * Adds a case like {@code case c <- v}. It is idle until {@link SendCase#set} gives it a value.
   *
   * @param <T> the element
   * @param chan the channel
   * @return the case
   */
  public <T> SendCase<T> send(SendChan<? super T> chan) {
    Chan<?> whole =
        switch (requireNonNull(chan, "chan")) {
          case Chan<?> itself -> itself;
          case SendOnly<?> view -> view.chan();
        };
    var added = new SendCase<T>(selector.add(whole.channel, true));
    cases.add(added);
    return added;
  }

  /**
   * Waits until a case has happened.
   *
   * @return that case
   * @throws ClosedChanException if the chosen case sends on a closed channel
   * @throws InterruptedException if the caller is interrupted first; no case has happened
   */
  public Case await() throws InterruptedException {
    SafePoint.poll();
    return requireNonNull(chosen(selector.select(NEVER)));
  }

  /**
   * Waits until a case has happened, with a time limit; it stands for {@code case <-time.After(d)}.
   *
   * @param timeout the longest to wait
   * @return that case, or null if the time ran out
   * @throws ClosedChanException if the chosen case sends on a closed channel
   * @throws InterruptedException if the caller is interrupted first; no case has happened
   */
  public @Nullable Case await(Duration timeout) throws InterruptedException {
    long deadline = Clock.after(timeout);
    SafePoint.poll();
    return chosen(selector.select(deadline));
  }

  /**
   * Chooses a case without waiting, like a {@code select} with a {@code default}.
   *
   * @return that case, or null if there was an instant at which none was ready
   * @throws ClosedChanException if the chosen case sends on a closed channel
   */
  public @Nullable Case poll() {
    SafePoint.poll();
    return chosen(selector.poll());
  }

  private @Nullable Case chosen(int index) {
    Simulator.choicePoint();
    if (index == SelectOp.NONE) {
      return null;
    }
    Case chosen = cases.get(index);
    if (chosen instanceof SendCase<?> && chosen.arm.element() != null) {
      throw ClosedChanException.onSend();
    }
    return chosen;
  }

  /** One operation of a select. Compare it with {@code ==} to what the select returned. */
  public abstract static sealed class Case permits ReceiveCase, SendCase {
    final SelectCase arm;

    private Case(SelectCase arm) {
      this.arm = arm;
    }

    /**
     * Turns the case on or off. One that is off is never chosen, like a case on a nil channel.
     *
     * @param enabled true at first
     * @return this case
     */
    public Case enabled(boolean enabled) {
      arm.setEnabled(enabled);
      return this;
    }

    /** {@return whether the case is on} */
    public final boolean enabled() {
      return arm.isEnabled();
    }
  }

  /**
   * A case that receives. Its result stays until the select is next used.
   *
   * @param <T> the element
   */
  public static final class ReceiveCase<T> extends Case {
    private ReceiveCase(SelectCase arm) {
      super(arm);
    }

    @Override
    public ReceiveCase<T> enabled(boolean enabled) {
      super.enabled(enabled);
      return this;
    }

    /** {@return whether this case was chosen because its channel is closed and drained} */
    public boolean closed() {
      return arm.isChosen() && arm.element() == null;
    }

    /**
     * {@return the element received}
     *
     * @throws IllegalStateException if this case was not chosen, or its channel was closed
     */
    @SuppressWarnings("unchecked") // It came from a channel of T.
    public T value() {
      if (!arm.isChosen()) {
        throw new IllegalStateException("no value: this case was not chosen");
      }
      Object element = arm.element();
      if (element == null) {
        throw new IllegalStateException("no value: the channel is closed");
      }
      return (T) element;
    }
  }

  /**
   * A case that sends.
   *
   * @param <T> the element
   */
  public static final class SendCase<T> extends Case {
    private SendCase(SelectCase arm) {
      super(arm);
    }

    @Override
    public SendCase<T> enabled(boolean enabled) {
      super.enabled(enabled);
      return this;
    }

    /**
     * Offers an element, in place of any that is still unsent. The offer stands until this case is
     * chosen; then the case is idle again.
     *
     * @param element not null
     * @return this case
     */
    public SendCase<T> set(T element) {
      Chan.checkElement(element);
      arm.offer(element);
      return this;
    }
  }
}
