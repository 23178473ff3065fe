package io.gmp.net.internal;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.jdk.VirtualThreads;
import io.gmp.internal.sched.Netpoll;
import io.gmp.internal.sched.Poller;
import java.io.IOException;
import java.lang.invoke.VarHandle;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jctools.queues.atomic.MpscUnboundedAtomicArrayQueue;

/**
 * A scheduler's Selector. Only the thread that is polling touches it, except to wake it; everybody
 * else {@linkplain #submit submits} the descriptor whose needs have changed.
 *
 * <p>A submitter queues and then reads {@code blocking} and {@code closed}. The polling thread sets
 * either flag and then drains the queue. So a request is never left behind a select, or a close.
 */
final class SelectorPoller implements Poller, Consumer<SelectionKey> {
  private static final int QUEUE_CHUNK = 256;

  private final Netpoll owner;
  private final Selector selector;
  private final Queue<Descriptor> requests = new MpscUnboundedAtomicArrayQueue<>(QUEUE_CHUNK);

  /**
   * Requests, plus channels being watched. Counting waiters would cost each wait a shared write.
   */
  private final AtomicInteger duties = new AtomicInteger();

  /** For the polling thread alone: closed channels, which the coming select releases. */
  private final Queue<Descriptor> releasing = new ArrayDeque<>();

  /** For the polling thread alone: a poll failed, and the Selector may have dropped an update. */
  private boolean inDoubt;

  private volatile boolean blocking;
  private volatile boolean closed;

  SelectorPoller(Netpoll owner, Selector selector) {
    this.owner = owner;
    this.selector = selector;
  }

  /** Returns the poller of the caller's scheduler, or else of the default one. */
  static SelectorPoller current() throws IOException {
    return (SelectorPoller) Netpoll.openCurrent(SelectorPoller.class.getClassLoader());
  }

  boolean servesCaller() {
    return owner.servesCaller();
  }

  void submit(Descriptor descriptor) {
    duties.incrementAndGet();
    requests.add(descriptor);
    VarHandle.fullFence(); // An add that grows the queue publishes with release stores only.
    if (closed) {
      descriptor.leave(this);
    } else if (blocking) {
      wakeup();
    }
    owner.announceWaiter();
  }

  @Override
  public boolean hasWaiters() {
    return duties.get() != 0;
  }

  @Override
  public void poll(long timeoutMillis) {
    if (timeoutMillis != 0) {
      blocking = true;
    }
    try {
      if (inDoubt) {
        startAfresh();
      }
      serveRequests();
      if (timeoutMillis == 0 || inDoubt || !releasing.isEmpty()) {
        selector.selectNow(this);
      } else {
        selector.select(this, timeoutMillis == FOREVER ? 0 : timeoutMillis);
      }
      while (!releasing.isEmpty()) {
        releasing.remove().markReleased();
        duties.decrementAndGet();
      }
      inDoubt = false;
    } catch (IOException | OutOfMemoryError e) {
      inDoubt = true;
    } finally {
      if (timeoutMillis != 0) {
        blocking = false;
      }
    }
  }

  /** A request leaves the queue last, so running out of memory does not lose it. */
  private void serveRequests() {
    for (Descriptor next = requests.peek(); next != null; next = requests.peek()) {
      boolean release = next.isClosed();
      duties.addAndGet(next.update(selector));
      if (release) {
        releasing.add(next);
      } else {
        duties.decrementAndGet();
      }
      requests.remove();
    }
  }

  /** Makes every waiter try again, and ask again. */
  private void startAfresh() {
    for (SelectionKey key : selector.keys()) {
      Descriptor descriptor = descriptorOf(key);
      descriptor.disarm();
      duties.addAndGet(descriptor.update(selector));
    }
  }

  /** The Selector's call for each ready channel. */
  @Override
  public void accept(SelectionKey key) {
    Descriptor descriptor = descriptorOf(key);
    int readyOps;
    try {
      readyOps = key.readyOps();
    } catch (CancelledKeyException closedMeanwhile) {
      return;
    }
    if (descriptor.report(readyOps, blocking)) {
      duties.addAndGet(descriptor.update(selector));
    }
  }

  private static Descriptor descriptorOf(SelectionKey key) {
    return (Descriptor) requireNonNull(key.attachment());
  }

  @Override
  public void wakeup() {
    VirtualThreads.pin(); // The polling M takes the same monitor.
    try {
      selector.wakeup();
    } finally {
      VirtualThreads.unpin();
    }
  }

  @Override
  public void close() {
    List<Descriptor> members = new ArrayList<>(releasing);
    for (SelectionKey key : selector.keys()) {
      members.add(descriptorOf(key));
    }
    try {
      selector.close();
    } catch (IOException e) {
      // Nothing is buffered in a Selector, and its waiters must still be moved.
    }
    closed = true;
    for (Descriptor next = requests.poll(); next != null; next = requests.poll()) {
      members.add(next);
    }
    for (Descriptor member : members) {
      member.leave(this);
    }
  }
}
