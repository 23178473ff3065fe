package io.gmp.net.internal;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.jdk.Epoll;
import io.gmp.internal.jdk.VirtualThreads;
import io.gmp.internal.poll.Poller;
import io.gmp.internal.poll.PollerHost;
import io.gmp.internal.wait.Pollers;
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
 * either flag and then drains the queue. So no request goes unseen during a blocking select, or
 * after a close.
 */
final class SelectorPoller implements Poller, Consumer<SelectionKey> {
  private static final int QUEUE_CHUNK = 256;

  private final PollerHost owner;
  private final Selector selector;
  private final Queue<Descriptor> requests = new MpscUnboundedAtomicArrayQueue<>(QUEUE_CHUNK);

  /**
   * The number of queued requests plus watched channels. Waiters are not counted, because that
   * would cost each wait a write to shared memory.
   */
  private final AtomicInteger pending = new AtomicInteger();

  /** Closed channels, which the next select deregisters. Only the polling thread uses it. */
  private final Queue<Descriptor> releasing = new ArrayDeque<>();

  /** If set, the Selector may have dropped an update. Only the polling thread uses it. */
  private boolean lastPollFailed;

  /** Only the polling thread uses it. */
  private int repeats;

  private volatile boolean blocking;
  private volatile boolean closed;

  SelectorPoller(PollerHost owner, Selector selector) {
    this.owner = owner;
    this.selector = selector;
  }

  /** Returns the poller of the caller's scheduler, or else of the default one. */
  static SelectorPoller current() throws IOException {
    return (SelectorPoller) Pollers.openCurrent(SelectorPoller.class.getClassLoader());
  }

  /** Has the polling thread call {@link Descriptor#update}. Any thread may call it. */
  void submit(Descriptor descriptor) {
    pending.incrementAndGet();
    requests.add(descriptor);
    VarHandle.fullFence(); // An add that grows the queue publishes with release stores only.
    if (closed) {
      descriptor.detach(this);
    } else if (blocking) {
      wakeup();
    }
    owner.announceWaiter();
  }

  @Override
  public boolean hasWaiters() {
    return pending.get() != 0;
  }

  @Override
  public void poll(long timeoutMillis) {
    if (timeoutMillis != 0) {
      blocking = true;
    }
    repeats = 0;
    try {
      if (lastPollFailed) {
        disarmAll();
      }
      serveRequests();
      if (timeoutMillis == 0 || lastPollFailed || !releasing.isEmpty()) {
        selector.selectNow(this);
      } else {
        selector.select(this, timeoutMillis == FOREVER ? 0 : timeoutMillis);
      }
      while (!releasing.isEmpty()) {
        releasing.remove().markReleased();
        pending.decrementAndGet();
      }
      lastPollFailed = false;
    } catch (IOException | OutOfMemoryError e) {
      lastPollFailed = true;
    } finally {
      if (timeoutMillis != 0) {
        blocking = false;
      }
    }
  }

  @Override
  public int repeats() {
    return repeats;
  }

  /** Removes a request only after serving it, so that running out of memory does not lose it. */
  private void serveRequests() {
    for (Descriptor next = requests.peek(); next != null; next = requests.peek()) {
      boolean release = next.isClosed();
      pending.addAndGet(next.update(selector));
      if (release) {
        releasing.add(next);
      } else {
        pending.decrementAndGet();
      }
      requests.remove();
    }
  }

  /** Makes every waiter try again and arm again, which repeats any update that was dropped. */
  private void disarmAll() {
    for (SelectionKey key : selector.keys()) {
      Descriptor descriptor = descriptorOf(key);
      descriptor.disarm();
      pending.addAndGet(descriptor.update(selector));
    }
  }

  /** Called by the Selector for each ready channel. */
  @Override
  public void accept(SelectionKey key) {
    Descriptor descriptor = descriptorOf(key);
    int readyOps;
    try {
      readyOps = key.readyOps();
    } catch (CancelledKeyException closedMeanwhile) {
      return;
    }
    if (descriptor.isRepeat(readyOps)) {
      repeats++;
    }
    if (descriptor.report(readyOps, blocking)) {
      pending.addAndGet(descriptor.update(selector));
    }
  }

  private static Descriptor descriptorOf(SelectionKey key) {
    return (Descriptor) requireNonNull(key.attachment());
  }

  @Override
  public boolean alsoWaitFor(int descriptor) {
    return Epoll.nest(selector, descriptor);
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
    List<Descriptor> attached = new ArrayList<>(releasing);
    for (SelectionKey key : selector.keys()) {
      attached.add(descriptorOf(key));
    }
    try {
      selector.close();
    } catch (IOException e) {
      // Nothing is buffered in a Selector, and its waiters must still be moved.
    }
    closed = true;
    for (Descriptor next = requests.poll(); next != null; next = requests.poll()) {
      attached.add(next);
    }
    for (Descriptor descriptor : attached) {
      descriptor.detach(this);
    }
  }
}
