package io.gmp.internal.sched;

import static io.gmp.internal.timer.Timer.NEVER;
import static java.util.Objects.requireNonNull;

import io.gmp.internal.Access;
import io.gmp.internal.jdk.VirtualThreads;
import java.io.IOException;
import java.util.ServiceLoader;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Who polls the network, and when: an M before it steals, the {@link Watcher} for as long as it
 * waits, and sysmon if nobody else has lately. One token covers all three, because a quick poll
 * would block behind a waiting one and eat its wake-up.
 */
public final class Netpoll {
  /** A poller counts in milliseconds. */
  static final long MIN_BLOCK_NANOS = 1_000_000;

  private static final long NEGLECT_NANOS = 10_000_000;

  private final Engine engine;
  private final AtomicBoolean token = new AtomicBoolean();
  private final AtomicReference<@Nullable Poller> poller = new AtomicReference<>();

  /** The M that waits in the poller, or is about to. */
  private volatile @Nullable M blocked;

  /** Written with the token. Sysmon reads it to see whether it moves. */
  private int polls;

  private int pollsSeen;
  private long pollsSeenAt;

  /** Sysmon, while it polls. A stale value misleads nobody, since only sysmon can equal it. */
  private @Nullable Thread pollingSysmon;

  Netpoll(Engine engine) {
    this.engine = engine;
  }

  /**
   * Returns the poller of the caller's scheduler, or else of the default one, opening it if need
   * be. That cannot race with {@link #close}: an engine outlives its goroutines, and the default
   * one never ends.
   *
   * @param loader where to look for the {@link PollerProvider}
   */
  public static Poller openCurrent(@Nullable ClassLoader loader) throws IOException {
    Engine current = Engine.current();
    Netpoll netpoll = (current == null ? Access.get().defaultEngine() : current).netpoll;
    Poller open = netpoll.poller.get();
    return open != null ? open : netpoll.install(provider(loader).open(netpoll));
  }

  private static PollerProvider provider(@Nullable ClassLoader loader) throws IOException {
    return ServiceLoader.load(PollerProvider.class, loader)
        .findFirst()
        .orElseThrow(
            () -> new IOException("no network poller: gmp-netpoll's META-INF/services is missing"));
  }

  /** Returns the poller that came first, and closes {@code fresh} if that is another. */
  Poller install(Poller fresh) {
    Poller earlier = poller.compareAndExchange(null, fresh);
    if (earlier == null) {
      return fresh;
    }
    fresh.close();
    return earlier;
  }

  /** Returns whether the caller runs on this engine. */
  public boolean servesCaller() {
    return Engine.current() == engine;
  }

  /** Follows anything that may have turned {@link Poller#hasWaiters} true. */
  public void announceWaiter() {
    engine.watcher.watch(NEVER);
  }

  boolean hasWaiters() {
    Poller current = poller.get();
    return current != null && current.hasWaiters();
  }

  /** Polls without waiting, and returns whether that put goroutines in {@code p}'s ring. */
  boolean pollInto(M m, P p) {
    if (!hasWaiters() || !tryToken()) {
      return false;
    }
    GList ready = collect(m, 0);
    int count = ready.size();
    for (G g = ready.poll(); g != null; g = ready.poll()) {
      p.queue.add(g);
    }
    if (count > 1) {
      engine.idle.wakeP();
    }
    return count > 0;
  }

  /**
   * The watcher's wait, which ends up to a millisecond before {@code deadline}. Returns whether it
   * put goroutines in the global queue.
   */
  boolean block(M m, long deadline) {
    if (!tryToken()) {
      VirtualThreads.yieldOsThread(); // A quick poll, or the last watcher on its way out.
      return false;
    }
    // Pairs with breakPollOf, whose caller has already changed what stillWaits reads.
    blocked = m;
    long millis =
        deadline == NEVER ? Poller.FOREVER : Math.max(0, deadline - Clock.now()) / MIN_BLOCK_NANOS;
    GList ready = collect(m, engine.watcher.stillWaits(m, deadline) ? millis : 0);
    if (ready.size() == 0) {
      return false;
    }
    engine.global.addAll(ready);
    return true;
  }

  void breakPollOf(M m) {
    if (m.equals(blocked)) {
      requireNonNull(poller.get()).wakeup();
    }
  }

  private boolean tryToken() {
    return !token.get() && token.compareAndSet(false, true);
  }

  /** Polls, and gives the token back. */
  private GList collect(M m, long timeoutMillis) {
    m.polled = m.pollBuffer;
    try {
      poll(timeoutMillis);
    } finally {
      m.polled = null;
    }
    return m.pollBuffer;
  }

  private void poll(long timeoutMillis) {
    try {
      polls++;
      requireNonNull(poller.get()).poll(timeoutMillis);
    } finally {
      blocked = null;
      token.set(false);
    }
  }

  /** Sysmon only. */
  void pollIfNeglected(long now) {
    if (polls != pollsSeen || !hasWaiters()) {
      pollsSeen = polls;
      pollsSeenAt = now;
    } else if (now - pollsSeenAt >= NEGLECT_NANOS && tryToken()) {
      pollsSeen++;
      pollsSeenAt = now;
      pollingSysmon = Thread.currentThread();
      try {
        poll(0);
      } finally {
        pollingSysmon = null;
      }
    }
  }

  /** Returns whether the caller is sysmon, in the middle of a poll. */
  boolean isSysmonsPoll() {
    return Thread.currentThread().equals(pollingSysmon);
  }

  /** Sysmon only, when every M has ended. */
  void close() {
    Poller current = poller.get();
    if (current != null) {
      current.close();
    }
  }
}
