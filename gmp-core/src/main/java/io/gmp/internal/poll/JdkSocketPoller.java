package io.gmp.internal.poll;

import io.gmp.internal.concurrent.Fields;
import io.gmp.internal.concurrent.SpinLock;
import io.gmp.internal.jdk.Epoll;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.util.concurrent.locks.LockSupport;

/**
 * The poller for one engine's waits on JDK sockets. Reads and writes have an epoll set each, since
 * one-shot interest in one direction would overwrite the other's. The set of writes is nested in
 * that of reads, so one wait covers both.
 *
 * <p>No wake-up is lost, because a waiter takes its slot in the table before it arms the
 * descriptor. So the event that it armed finds it there, unless something else has woken it
 * already. An event left over from an earlier wait, or an earlier socket with that number, finds an
 * empty slot or causes a spurious wake-up, after which the JDK tries again and waits again. That is
 * also why a wait that ends by a timeout, an interrupt or a close need not disarm anything.
 */
public final class JdkSocketPoller implements Poller {
  private static final int READS_A_POLL = 512;
  private static final int WRITES_A_POLL = 128;

  private final WaiterTable readers = new WaiterTable();
  private final WaiterTable writers = new WaiterTable();
  private final PollerHost host;
  private final Epoll reads;
  private final Epoll writes;
  private final int wakeUpSignal;

  /** Keeps a late {@link #wakeup} from writing to a descriptor that has been closed and reused. */
  private final SpinLock closing = new SpinLock();

  private boolean closed;

  /** Counting waiters would cost each wait a shared write; see {@link #forgetPastWaiters}. */
  private volatile boolean mayHaveWaiters;

  private volatile boolean refusing;

  /** Initialises what a goroutine's first wait would otherwise have to, perhaps on a full stack. */
  public static void initializeClasses() {
    Fields.initialize(MethodHandles.lookup(), WaiterTable.class);
  }

  /** Opens the sets. */
  public JdkSocketPoller(PollerHost host) throws IOException {
    this.host = host;
    reads = new Epoll(READS_A_POLL);
    Epoll opened = null;
    try {
      opened = new Epoll(WRITES_A_POLL);
      reads.nest(opened);
      wakeUpSignal = reads.openSignal();
    } catch (IOException | RuntimeException | Error e) {
      reads.close();
      if (opened != null) {
        opened.close();
      }
      throw e;
    }
    writes = opened;
  }

  /** Has {@code waiter} unparked when the descriptor is ready; false leaves that to the JDK. */
  public boolean register(int descriptor, boolean write, Thread waiter) {
    WaiterTable table = write ? writers : readers;
    table.put(descriptor, waiter);
    if (refusing || !(write ? writes : reads).armOnce(descriptor, write ? Epoll.OUT : Epoll.IN)) {
      table.remove(descriptor, waiter);
      return false;
    }
    if (!mayHaveWaiters) {
      announce();
    }
    return true;
  }

  private void announce() {
    mayHaveWaiters = true;
    host.announceWaiter();
  }

  /** Ends a wait, whatever woke it. */
  public void deregister(int descriptor, boolean write, Thread waiter) {
    (write ? writers : readers).remove(descriptor, waiter);
  }

  @Override
  public boolean hasWaiters() {
    return mayHaveWaiters;
  }

  /**
   * Makes {@link #hasWaiters} false if nobody waits. This clears the flag and then reads the
   * tables; a waiter writes its table and then reads the flag. One thread calls it, now and then.
   */
  public void forgetPastWaiters() {
    if (mayHaveWaiters && isEmpty()) {
      mayHaveWaiters = false;
      if (!isEmpty()) {
        announce();
      }
    }
  }

  boolean isEmpty() {
    return readers.isEmpty() && writers.isEmpty();
  }

  @Override
  public void poll(long timeoutMillis) {
    int count = reads.await((int) Math.min(timeoutMillis, Integer.MAX_VALUE));
    for (int i = 0; i < count; i++) {
      int descriptor = reads.ready(i);
      if (descriptor == writes.descriptor()) {
        pollWrites();
      } else if (descriptor != wakeUpSignal) {
        LockSupport.unpark(readers.take(descriptor));
      }
    }
  }

  private void pollWrites() {
    int count = writes.await(0);
    for (int i = 0; i < count; i++) {
      LockSupport.unpark(writers.take(writes.ready(i)));
    }
  }

  /**
   * Makes a blocking poll of {@code outer} end when this poller has something to report. If it
   * cannot, all waits go the JDK's way from now on, and those in progress are woken to do so.
   */
  public void nestIn(Poller outer) {
    if (outer.alsoWaitFor(reads.descriptor())) {
      return;
    }
    refusing = true; // A waiter writes its table and then reads this.
    wakeAll(readers);
    wakeAll(writers);
  }

  private static void wakeAll(WaiterTable table) {
    for (int descriptor = 0; descriptor < table.limit(); descriptor++) {
      LockSupport.unpark(table.take(descriptor));
    }
  }

  /** Returns whether waits go the JDK's way after all. */
  public boolean isRefusing() {
    return refusing;
  }

  @Override
  public void wakeup() {
    closing.lock();
    try {
      if (!closed) {
        Epoll.raise(wakeUpSignal);
      }
    } finally {
      closing.unlock();
    }
  }

  /** Only goroutines wait here, and an engine has none left when it closes its pollers. */
  @Override
  public void close() {
    closing.lock();
    closed = true;
    closing.unlock();
    Epoll.closeDescriptor(wakeUpSignal);
    writes.close();
    reads.close();
  }
}
