package io.gmp.internal.chan;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.concurrent.SpinLock;
import io.gmp.internal.wait.WaitQueue;
import io.gmp.internal.wait.WaitReason;
import io.gmp.internal.wait.Waiter;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A channel's state and its transfers; Go's hchan.
 *
 * <p>One lock guards the buffer and both queues. A receiver queues only while the buffer is empty,
 * and a sender only while it is full, so nobody overtakes a waiter. Whoever takes a {@link Sudog}
 * from its queue and {@linkplain Sudog#claim claims} it decides how that wait ends, and wakes it
 * after unlocking. A waiter that is interrupted or times out tries to leave the queue; if it is
 * already gone it has been chosen, and waits for the wake-up. So no element is dropped or delivered
 * twice.
 *
 * <p>Only the methods that take a deadline may wait. Runtime code may call the others.
 *
 * @param <T> the element
 */
public class Channel<T> extends SpinLock implements WaitQueue {
  /** How a send ended. */
  public enum Outcome {
    SENT,
    FULL,
    CLOSED
  }

  /**
   * What a receive returns if the channel is open and no element came. A closed, drained channel
   * gives null.
   */
  public static final Object EMPTY = new Object();

  /** The capacity of a channel whose senders never wait. */
  public static final int UNBOUNDED = Integer.MAX_VALUE;

  private static final int FIRST_BUFFER = 16;
  private static final int MAX_IDLE_BUFFER = 1 << 14;
  private static final int MAX_BACK_OFF = 64;
  private static final Object[] NO_BUFFER = {};
  private static final AtomicLong RANKS = new AtomicLong();

  private final int capacity;

  // All under the lock. mayBeReady also reads them without it.
  private @Nullable Object[] buffer = NO_BUFFER;
  private int head;
  private int count;
  private boolean closed;
  private @Nullable Sudog receivers;
  private @Nullable Sudog senders;

  /** Stands in for the address by which Go orders locks; 0 until a select needs it. */
  private volatile long rank;

  /** Creates an open channel. */
  public Channel(int capacity) {
    this.capacity = capacity;
  }

  /** Returns a new {@code ReceiveChan} for this channel, which the caller casts to that type. */
  public final Iterable<T> receiveOnly() {
    return Views.get().receiveOnly(this);
  }

  /** Returns the number of buffered elements. */
  public int size() {
    lock();
    int size = count;
    unlock();
    return size;
  }

  /** Returns how many elements the buffer may hold. */
  public int capacity() {
    return capacity;
  }

  /**
   * Called before each receive, so that a subclass can bring the channel up to date. No lock is
   * held.
   */
  protected void refresh() {}

  /**
   * Tells a channel that is fed by the clock that a waiter has queued. No lock is held, but the
   * caller's {@code Waiter} is taken, so this must not make a gmp wait. A failure ends the wait.
   */
  @Override
  public void waitBegan() {}

  /** Follows each {@link #waitBegan}, once that waiter has left the queue. */
  protected void waitEnded() {}

  /** Sends if that needs no wait. */
  public final Outcome trySend(Object element) {
    return sendOrQueue(element, null);
  }

  /** Sends, waiting until the deadline. Throws only if the element was not sent. */
  public final Outcome send(Object element, long deadline) throws InterruptedException {
    Outcome outcome = mayBeReady(true) ? trySend(element) : Outcome.FULL;
    if (outcome != Outcome.FULL) {
      return outcome;
    }
    SingleWaiter self = SingleWaiter.current();
    outcome = sendOrQueue(element, self);
    if (outcome != Outcome.FULL) {
      return outcome;
    }
    if (!awaitPeer(self, true, deadline)) {
      return Outcome.FULL;
    }
    return self.takeElement() == null ? Outcome.SENT : Outcome.CLOSED;
  }

  /** Returns {@link Outcome#FULL} having queued {@code self}, if there is one. */
  final Outcome sendOrQueue(Object element, @Nullable Sudog self) {
    Sudog receiver;
    lockForTransfer();
    try {
      if (closed) {
        return Outcome.CLOSED;
      }
      receiver = claimReceiver();
      if (receiver == null) {
        if (offer(element)) {
          return Outcome.SENT;
        }
        if (self != null) {
          self.element = element;
          enqueue(self, true);
        }
        return Outcome.FULL;
      }
    } finally {
      unlock();
    }
    handOver(element, receiver);
    return Outcome.SENT;
  }

  /** Completes the wait of a claimed receiver. No lock is held. */
  static void handOver(Object element, Sudog receiver) {
    receiver.element = element;
    receiver.wake();
  }

  /** Returns an element, null if closed and drained, or {@link #EMPTY} rather than wait. */
  public final @Nullable Object tryReceive() {
    refresh();
    return receiveOrQueue(null);
  }

  /** As {@link #tryReceive}, waiting until the deadline. Throws only if nothing was received. */
  @SuppressWarnings("ReferenceEquality")
  public final @Nullable Object receive(long deadline) throws InterruptedException {
    refresh();
    Object result = mayBeReady(false) ? receiveOrQueue(null) : EMPTY;
    if (result != EMPTY) {
      return result;
    }
    SingleWaiter self = SingleWaiter.current();
    result = receiveOrQueue(self);
    if (result != EMPTY) {
      return result;
    }
    return awaitPeer(self, false, deadline) ? self.takeElement() : EMPTY;
  }

  /** Returns {@link #EMPTY} having queued {@code self}, if there is one. */
  final @Nullable Object receiveOrQueue(@Nullable Sudog self) {
    Sudog sender;
    Object element;
    lockForTransfer();
    try {
      sender = claimSender();
      if (sender == null) {
        if (count > 0) {
          return poll();
        }
        if (closed) {
          return null;
        }
        if (self != null) {
          enqueue(self, false);
        }
        return EMPTY;
      }
      element = takeFrom(sender);
    } finally {
      unlock();
    }
    sender.wake();
    return element;
  }

  /** As {@link SelectCase#tryNow}, under the lock. The caller must then wake the case's peer. */
  final boolean tryLocked(SelectCase self) {
    return self.sends ? trySendLocked(self) : tryReceiveLocked(self);
  }

  private boolean trySendLocked(SelectCase self) {
    if (closed) {
      return true;
    }
    Object element = requireNonNull(self.element);
    Sudog receiver = claimReceiver();
    if (receiver != null) {
      receiver.element = element;
    } else if (!offer(element)) {
      return false;
    }
    self.element = null;
    self.peer = receiver;
    return true;
  }

  private boolean tryReceiveLocked(SelectCase self) {
    Sudog sender = claimSender();
    if (sender == null && count == 0) {
      return closed;
    }
    self.element = sender == null ? poll() : takeFrom(sender);
    self.peer = sender;
    return true;
  }

  private void lockForTransfer() {
    if (!tryLock()) {
      backOffAndLock();
    }
  }

  /**
   * After contention on a buffered channel, backs off for about a microsecond. The other P then
   * makes a run of transfers in its own cache, which is several times faster than taking turns.
   */
  private void backOffAndLock() {
    for (int pauses = Math.min(capacity, MAX_BACK_OFF); pauses > 0; pauses--) {
      Thread.onSpinWait();
    }
    lock();
  }

  /** A sender waits only at a full buffer, so its element goes behind those already there. */
  private Object takeFrom(Sudog sender) {
    Object sent = requireNonNull(sender.takeElement());
    if (count == 0) {
      return sent;
    }
    Object oldest = poll();
    offer(sent);
    return oldest;
  }

  /** Returns false at the deadline. Then, as when it throws, nothing was transferred. */
  private boolean awaitPeer(SingleWaiter self, boolean sends, long deadline)
      throws InterruptedException {
    WaitReason reason = sends ? WaitReason.CHAN_SEND : WaitReason.CHAN_RECEIVE;
    self.sends = sends;
    try {
      return self.waiter.await(this, reason, deadline);
    } finally {
      waitEnded();
    }
  }

  @Override
  public final boolean withdraw(Waiter waiter) {
    SingleWaiter self = (SingleWaiter) requireNonNull(waiter.attachment);
    if (!dequeue(self, self.sends)) {
      return false;
    }
    self.element = null;
    return true;
  }

  /** Closes the channel and wakes its waiters, as Go does newest first; false if already closed. */
  public final boolean close() {
    Sudog claimed = null;
    lock();
    try {
      if (closed) {
        return false;
      }
      closed = true;
      for (Sudog receiver = claimReceiver(); receiver != null; receiver = claimReceiver()) {
        claimed = receiver.chainBefore(claimed);
      }
      for (Sudog sender = claimSender(); sender != null; sender = claimSender()) {
        claimed = sender.chainBefore(claimed);
      }
    } finally {
      unlock();
    }
    Sudog.wakeChain(claimed);
    return true;
  }

  /**
   * Under the lock. Also removes the cases of selects that another channel has already completed.
   */
  final @Nullable Sudog claimReceiver() {
    for (Sudog oldest = receivers; oldest != null; oldest = receivers) {
      receivers = oldest.leaveQueue(oldest);
      if (oldest.claim()) {
        return oldest;
      }
    }
    return null;
  }

  private @Nullable Sudog claimSender() {
    for (Sudog oldest = senders; oldest != null; oldest = senders) {
      senders = oldest.leaveQueue(oldest);
      if (oldest.claim()) {
        return oldest;
      }
    }
    return null;
  }

  /** Under the lock. */
  final void enqueue(Sudog sudog, boolean sends) {
    if (sends) {
      senders = sudog.joinQueue(senders);
    } else {
      receivers = sudog.joinQueue(receivers);
      if (capacity == UNBOUNDED) {
        releaseIdleBuffer();
      }
    }
  }

  /** A receiver queues only at an empty buffer. With no bound, one burst may have made it huge. */
  private void releaseIdleBuffer() {
    if (buffer.length > MAX_IDLE_BUFFER) {
      buffer = NO_BUFFER;
      head = 0;
    }
  }

  /** Takes a sudog out of its queue; returns false if somebody already has. */
  final boolean dequeue(Sudog sudog, boolean sends) {
    lock();
    try {
      if (!sudog.isQueued()) {
        return false;
      }
      if (sends) {
        senders = sudog.leaveQueue(senders);
      } else {
        receivers = sudog.leaveQueue(receivers);
      }
      return true;
    } finally {
      unlock();
    }
  }

  /** Under the lock, false means that the operation would wait. Otherwise it is only a hint. */
  final boolean mayBeReady(boolean sends) {
    return closed || (sends ? count < capacity || receivers != null : count > 0 || senders != null);
  }

  /** Under the lock. Buffers an element if there is room. */
  final boolean offer(Object element) {
    if (count == buffer.length) {
      if (count == capacity) {
        return false;
      }
      grow();
    }
    int untilEnd = buffer.length - head;
    buffer[count < untilEnd ? head + count : count - untilEnd] = element;
    count++;
    return true;
  }

  /** Under the lock. */
  final boolean hasReceivers() {
    return receivers != null;
  }

  /** Under the lock. Drops the oldest buffered element, and returns false if there was none. */
  final boolean discardBuffered() {
    if (count == 0) {
      return false;
    }
    poll();
    return true;
  }

  private Object poll() {
    Object oldest = requireNonNull(buffer[head]);
    buffer[head] = null;
    head = head + 1 == buffer.length ? 0 : head + 1;
    count--;
    return oldest;
  }

  private void grow() {
    Object[] larger = new Object[(int) Math.min(capacity, Math.max(FIRST_BUFFER, 2L * count))];
    System.arraycopy(buffer, head, larger, 0, count - head);
    System.arraycopy(buffer, 0, larger, count - head, head);
    buffer = larger;
    head = 0;
  }

  /** Returns this channel's place in the order in which a select takes locks. */
  final long rank() {
    if (rank == 0) {
      lock();
      if (rank == 0) {
        rank = RANKS.incrementAndGet();
      }
      unlock();
    }
    return rank;
  }
}
