package io.gmp.internal.sched;

import static io.gmp.internal.timer.Timer.NEVER;

import io.gmp.internal.jdk.Headroom;
import io.gmp.internal.jdk.SocketHook;
import io.gmp.internal.jdk.VirtualThreads;
import io.gmp.internal.poll.JdkSocketPoller;
import io.gmp.internal.poll.Poller;
import io.gmp.internal.poll.PollerHost;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Who polls the network, and when:
 *
 * <ul>
 *   <li>An M that is out of work, before it steals.
 *   <li>A busy M, whenever it looks at the global queue, unless somebody has polled just now.
 *   <li>The {@link IdleWatcher}, for as long as it waits.
 *   <li>Sysmon, if nobody has polled since its last pass. While no P is moving, it waits here.
 * </ul>
 *
 * <p>Only the holder of a token polls, because a quick poll would block behind a waiting one and
 * consume its wake-up.
 *
 * <p>There are up to two pollers, each opened by the first wait that needs it: gmp-netpoll's, and
 * the one for JDK sockets. If both exist, the second is nested in the first, which does the
 * waiting.
 */
public final class Netpoll {
  /** A poller counts in milliseconds. */
  static final long MIN_BLOCK_NANOS = 1_000_000;

  /** How often busy Ms poll at most. About what a wake-up from another thread would take. */
  private static final long BUSY_INTERVAL_NANOS = 50_000;

  /**
   * A Selector reports a socket at every poll until it has been read, so with thousands queued a
   * poll is slow and finds little. Each repeat puts off the next by about the time to serve it.
   */
  private static final long NANOS_PER_REPEAT = 5_000;

  private final PollerHost host;
  private final AtomicBoolean token = new AtomicBoolean();
  private final AtomicReference<@Nullable Poller> poller = new AtomicReference<>();
  private final AtomicReference<@Nullable JdkSocketPoller> jdkPoller = new AtomicReference<>();

  /** The thread that waits in a poller, or is about to. */
  private volatile @Nullable Thread blocked;

  /** Until when the latest poll counts as fresh. Written with the token, and read racily. */
  private long freshUntil;

  /** Sysmon, while it polls. A stale value does no harm, since only sysmon can equal it. */
  private @Nullable Thread pollingSysmon;

  Netpoll(PollerHost host) {
    this.host = host;
  }

  // Opening the pollers. Each installer writes its own and then reads the other, so one nests them.

  /** Returns what a poller of this engine needs to know of it. */
  public PollerHost host() {
    return host;
  }

  /** Returns gmp-netpoll's poller, or null if none of its sockets has had to wait yet. */
  public @Nullable Poller poller() {
    return poller.get();
  }

  /** Returns the poller that came first, and closes {@code fresh} if that is another. */
  public Poller install(Poller fresh) {
    Poller earlier = poller.compareAndExchange(null, fresh);
    if (earlier != null) {
      fresh.close();
      return earlier;
    }
    nestIfBothExist();
    return fresh;
  }

  private @Nullable JdkSocketPoller openJdkPoller() {
    try {
      JdkSocketPoller fresh = new JdkSocketPoller(host);
      if (jdkPoller.compareAndSet(null, fresh)) {
        nestIfBothExist();
      } else {
        fresh.close();
      }
    } catch (IOException noDescriptors) {
      // This wait goes the JDK's way, and the next tries again.
    }
    return jdkPoller.get();
  }

  private void nestIfBothExist() {
    Poller outer = poller.get();
    JdkSocketPoller inner = jdkPoller.get();
    if (outer != null && inner != null) {
      inner.nestIn(outer);
      inner.wakeup(); // A wait in progress may be in the inner poller alone.
    }
  }

  /** Serves a request of {@link SocketHook} for the calling goroutine; false declines it. */
  boolean serveJdkSocket(int request, int descriptor) {
    JdkSocketPoller jdk = jdkPoller.get();
    boolean write = Math.abs(request) == SocketHook.WRITE;
    if (request < 0) {
      if (jdk != null) {
        jdk.deregister(descriptor, write, Thread.currentThread());
      }
      return jdk != null;
    }
    Headroom.ensure();
    if (jdk == null && SocketHook.isInstalled()) {
      jdk = openJdkPoller();
    }
    return jdk != null && jdk.register(descriptor, write, Thread.currentThread());
  }

  /** Returns whether goroutines' waits on JDK sockets come to this engine's own poll. */
  public boolean takesJdkSockets() {
    JdkSocketPoller jdk = jdkPoller.get();
    return SocketHook.isInstalled() && (jdk == null || !jdk.isRefusing());
  }

  /** Returns whether anybody may be waiting for I/O. */
  public boolean hasWaiters() {
    return hasWaiters(poller.get()) || hasWaiters(jdkPoller.get());
  }

  private static boolean hasWaiters(@Nullable Poller one) {
    return one != null && one.hasWaiters();
  }

  /** Sysmon only, now and then. Ends the polling for JDK sockets that nobody waits on any more. */
  public void forgetPastWaiters() {
    JdkSocketPoller jdk = jdkPoller.get();
    if (jdk != null) {
      jdk.forgetPastWaiters();
    }
  }

  // Polling by an M. Each method returns the goroutines that it woke, which the M must queue.

  /** Polls without waiting. */
  GList poll(M m) {
    return hasWaiters() && tryToken() ? collect(m, 0) : m.pollBuffer;
  }

  /** Returns whether a busy M should {@link #poll}. */
  boolean isDue() {
    return hasWaiters() && isDueAt(Clock.now());
  }

  boolean isDueAt(long now) {
    return now - freshUntil >= BUSY_INTERVAL_NANOS;
  }

  /**
   * Takes the token for {@link #block}; returns false if somebody else has it. In between, the
   * caller checks that it should still wait. Whoever changes that then calls {@link #breakPollOf}.
   */
  boolean beginBlock(M m) {
    if (tryToken()) {
      blocked = m;
      return true;
    }
    Thread holder = blocked;
    if (holder != null && !(holder instanceof M)) {
      breakPollOf(holder); // Sysmon need not wait for I/O any more.
    }
    return false;
  }

  /** Waits for I/O until up to a millisecond before {@code deadline}. */
  GList block(M m, long deadline) {
    long millis =
        deadline == NEVER ? Poller.FOREVER : Math.max(0, deadline - Clock.now()) / MIN_BLOCK_NANOS;
    return collect(m, millis);
  }

  void breakPollOf(Thread thread) {
    if (thread.equals(blocked)) {
      wakeUp(poller.get());
      wakeUp(jdkPoller.get());
    }
  }

  private static void wakeUp(@Nullable Poller one) {
    if (one != null) {
      one.wakeup();
    }
  }

  private boolean tryToken() {
    return !token.get() && token.compareAndSet(false, true);
  }

  /**
   * Between two bodies the caller is a virtual thread, which a Selector's monitors could unmount.
   */
  private GList collect(M m, long timeoutMillis) {
    VirtualThreads.pin();
    m.polled = m.pollBuffer;
    try {
      pollAndReturnToken(timeoutMillis);
    } finally {
      m.polled = null;
      VirtualThreads.unpin();
    }
    return m.pollBuffer;
  }

  private void pollAndReturnToken(long timeoutMillis) {
    int repeats = 0;
    try {
      boolean waits = timeoutMillis != 0;
      Poller outer = poller.get();
      if (outer != null && (waits || outer.hasWaiters())) {
        outer.poll(timeoutMillis);
        repeats = outer.repeats();
      }
      JdkSocketPoller jdk = jdkPoller.get();
      if (jdk != null && (waits || jdk.hasWaiters())) {
        jdk.poll(outer == null ? timeoutMillis : 0);
      }
    } finally {
      freshUntil = Clock.now() + repeats * NANOS_PER_REPEAT;
      if (blocked != null) {
        blocked = null;
      }
      token.set(false);
    }
  }

  // Polling by sysmon, whose wake-ups reach the engine as any outside thread's do.

  /** Polls without waiting, unless a poll was fresh in the last millisecond. */
  public void pollIfNeglected(long now) {
    if (hasWaiters() && now - freshUntil >= MIN_BLOCK_NANOS && tryToken()) {
      pollAsSysmon(0);
    }
  }

  /** Waits up to a millisecond for I/O. Returns false at once if there is no need to. */
  public boolean waitBriefly() {
    if (!hasWaiters() || !tryToken()) {
      return false;
    }
    blocked = Thread.currentThread();
    pollAsSysmon(1);
    return true;
  }

  private void pollAsSysmon(long timeoutMillis) {
    pollingSysmon = Thread.currentThread();
    try {
      pollAndReturnToken(timeoutMillis);
    } finally {
      pollingSysmon = null;
    }
  }

  /** Returns whether the caller is sysmon, in the middle of a poll. */
  public boolean isSysmonsPoll() {
    return Thread.currentThread().equals(pollingSysmon);
  }

  /** Closes the pollers, once every M has ended. */
  public void close() {
    Poller outer = poller.get();
    if (outer != null) {
      outer.close();
    }
    JdkSocketPoller jdk = jdkPoller.get();
    if (jdk != null) {
      jdk.close();
    }
  }
}
