package io.gmp.chan;

import static io.gmp.internal.timer.Timer.NEVER;
import static java.util.Objects.requireNonNull;

import io.gmp.internal.chan.Channel;
import io.gmp.internal.jdk.Headroom;
import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.SafePoint;
import io.gmp.internal.sched.Simulator;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A channel, like {@code chan T}. Any thread may use it, from any scheduler. Elements are never
 * null; they arrive in order, and waiters are served in the order they came.
 *
 * {@snippet :
 * Chan<String> greetings = Chan.unbuffered();
 * Go.spawn(() -> greetings.send("hello"));
 * IO.println(greetings.receive());
 * }
 *
 * <p>A call that can wait throws {@link InterruptedException} if the flag is set on entry or during
 * the wait, and then has transferred nothing. If the transfer wins the race with an interrupt, the
 * call returns and the flag stays set.
 *
 * <p>A send happens before the matching receive returns, and a close before a receive that sees it.
 * Receive number k happens before send number k + capacity returns.
 *
 * @param <T> the element
 */
public final class Chan<T> implements SendChan<T>, ReceiveChan<T> {
  private static final int FIRST_BATCH = 16;
  private static final Received<?> EMPTY = new Received.Empty<>();
  private static final Received<?> CLOSED = new Received.Closed<>();

  final Channel<T> channel;

  Chan(Channel<T> channel) {
    this.channel = channel;
  }

  /**
   * Creates a channel on which sender and receiver wait for each other, like {@code make(chan T)}.
   *
   * @param <T> the element
   * @return an open channel
   */
  public static <T> Chan<T> unbuffered() {
    return buffered(0);
  }

  /**
   * Creates a channel with a buffer, like {@code make(chan T, n)}. The buffer takes memory only as
   * it fills.
   *
   * @param <T> the element
   * @param capacity how many elements may wait for a receiver; 0 is unbuffered
   * @return an open channel
   * @throws IllegalArgumentException if the capacity is negative
   */
  public static <T> Chan<T> buffered(int capacity) {
    if (capacity < 0) {
      throw new IllegalArgumentException("negative channel capacity: " + capacity);
    }
    return new Chan<>(new Channel<>(capacity));
  }

  /**
   * Creates a channel on which a send never waits. Go has none. Only the heap limits it, so nothing
   * slows a sender that outruns the receivers. The memory of a burst is given back when a receiver
   * next has to wait.
   *
   * @param <T> the element
   * @return an open channel, whose capacity is {@link Integer#MAX_VALUE}
   */
  public static <T> Chan<T> unbounded() {
    return buffered(Channel.UNBOUNDED);
  }

  /** {@return a view that cannot be cast to anything that receives} */
  public SendChan<T> sendOnly() {
    return new SendOnly<>(this);
  }

  /** {@return a view that cannot be cast to anything that sends or closes} */
  public ReceiveChan<T> receiveOnly() {
    return new ReceiveOnly<>(this);
  }

  @Override
  public void send(T element) throws InterruptedException {
    checkElement(element);
    beforeWaiting();
    if (channel.send(element, NEVER) == Channel.Outcome.CLOSED) {
      throw ClosedChanException.onSend();
    }
    Simulator.choicePoint();
  }

  @Override
  public Sent trySend(T element) {
    Headroom.ensure();
    checkElement(element);
    SafePoint.poll();
    return sent(channel.trySend(element));
  }

  @Override
  public Sent trySend(T element, Duration timeout) throws InterruptedException {
    checkElement(element);
    long deadline = Clock.after(timeout);
    beforeWaiting();
    return sent(channel.send(element, deadline));
  }

  private static Sent sent(Channel.Outcome outcome) {
    Simulator.choicePoint();
    return switch (outcome) {
      case SENT -> Sent.OK;
      case FULL -> Sent.FULL;
      case CLOSED -> Sent.CLOSED;
    };
  }

  @Override
  @SuppressWarnings("unchecked") // With no deadline, the result is never EMPTY.
  public @Nullable T receive() throws InterruptedException {
    beforeWaiting();
    T element = (T) channel.receive(NEVER);
    Simulator.choicePoint();
    return element;
  }

  @Override
  public Received<T> tryReceive() {
    Headroom.ensure();
    SafePoint.poll();
    return received(channel.tryReceive());
  }

  @Override
  public Received<T> tryReceive(Duration timeout) throws InterruptedException {
    long deadline = Clock.after(timeout);
    beforeWaiting();
    return received(channel.receive(deadline));
  }

  @SuppressWarnings({"unchecked", "ReferenceEquality"})
  private Received<T> received(@Nullable Object result) {
    Simulator.choicePoint();
    if (result == null) {
      return (Received<T>) CLOSED;
    }
    return result == Channel.EMPTY ? (Received<T>) EMPTY : new Received.Value<>((T) result);
  }

  @Override
  public List<T> receiveBatch(int max, Duration linger) throws InterruptedException {
    requireNonNull(linger, "linger");
    if (max < 1) {
      throw new IllegalArgumentException("a batch's max must be at least 1: " + max);
    }
    ArrayList<T> batch = new ArrayList<>(Math.min(max, FIRST_BATCH));
    T first = receive();
    if (first == null) {
      return batch;
    }
    batch.add(first);
    try {
      fill(batch, max, Clock.after(linger));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (OutOfMemoryError | StackOverflowError e) {
      // The batch must reach the caller. A shortage that lasts will fail a later call.
    }
    return batch;
  }

  @SuppressWarnings({"unchecked", "ReferenceEquality", "NonApiType"})
  private void fill(ArrayList<T> batch, int max, long deadline) throws InterruptedException {
    while (batch.size() < max) {
      batch.ensureCapacity(batch.size() + 1); // First, so that the add cannot fail.
      beforeWaiting();
      Object next = channel.receive(deadline);
      if (next == null || next == Channel.EMPTY) {
        return;
      }
      batch.add((T) next);
    }
  }

  @Override
  public Iterator<T> iterator() {
    return new ChanIterator<>(this);
  }

  @Override
  public void close() {
    Headroom.ensure();
    Simulator.choicePoint();
    if (!channel.close()) {
      throw ClosedChanException.onClose();
    }
    SafePoint.poll();
  }

  @Override
  public int size() {
    Headroom.ensure();
    SafePoint.poll();
    return channel.size();
  }

  @Override
  public int capacity() {
    return channel.capacity();
  }

  @Override
  public String toString() {
    return "Chan[" + channel.size() + "/" + channel.capacity() + "]";
  }

  static void checkElement(Object element) {
    requireNonNull(element, "a channel element cannot be null");
  }

  /**
   * Checks the interrupt flag even if no wait follows, so that a loop that never has to wait can
   * still be stopped.
   */
  private static void beforeWaiting() throws InterruptedException {
    Headroom.ensure();
    SafePoint.poll();
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
  }
}
