package io.gmp.internal.sched;

import static io.gmp.internal.timer.Timer.NEVER;
import static java.util.Objects.requireNonNull;

import io.gmp.internal.poll.Poller;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Who polls the network, and when: an M before it steals, the {@link IdleWatcher} for as long as it
 * waits, and sysmon if nobody else has lately. Only the holder of a token polls, because a quick
 * poll would block behind a waiting one and consume its wake-up.
 */
public final class Netpoll {
  /** A poller counts in milliseconds. */
  static final long MIN_BLOCK_NANOS = 1_000_000;

  private static final long NEGLECT_NANOS = 10_000_000;

  private final AtomicBoolean token = new AtomicBoolean();
  private final AtomicReference<@Nullable Poller> poller = new AtomicReference<>();

  /** The M that waits in the poller, or is about to. */
  private volatile @Nullable M blocked;

  /** Written with the token. Sysmon reads it to see whether it moves. */
  private int polls;

  private int pollsSeen;
  private long pollsSeenAt;

  /** Sysmon, while it polls. A stale value does no harm, since only sysmon can equal it. */
  private @Nullable Thread pollingSysmon;

  Netpoll() {}

  /** Returns the poller, or null if no socket has had to wait yet. */
  public @Nullable Poller poller() {
    return poller.get();
  }

  /** Returns the poller that came first, and closes {@code fresh} if that is another. */
  public Poller install(Poller fresh) {
    Poller earlier = poller.compareAndExchange(null, fresh);
    if (earlier == null) {
      return fresh;
    }
    fresh.close();
    return earlier;
  }

  /** Returns whether anybody waits for I/O. */
  public boolean hasWaiters() {
    Poller current = poller.get();
    return current != null && current.hasWaiters();
  }

  /** Polls without waiting. Returns the goroutines that it woke, which {@code m} must queue. */
  GList poll(M m) {
    return hasWaiters() && tryToken() ? collect(m, 0) : m.pollBuffer;
  }

  /**
   * Takes the token for {@link #block}; returns false if somebody else has it. In between, the
   * caller checks that it should still wait. Whoever changes that then calls {@link #breakPollOf}.
   */
  boolean beginBlock(M m) {
    if (!tryToken()) {
      return false;
    }
    blocked = m;
    return true;
  }

  /** As {@link #poll}, but waits for I/O until up to a millisecond before {@code deadline}. */
  GList block(M m, long deadline) {
    long millis =
        deadline == NEVER ? Poller.FOREVER : Math.max(0, deadline - Clock.now()) / MIN_BLOCK_NANOS;
    return collect(m, millis);
  }

  void breakPollOf(M m) {
    if (m.equals(blocked)) {
      requireNonNull(poller.get()).wakeup();
    }
  }

  private boolean tryToken() {
    return !token.get() && token.compareAndSet(false, true);
  }

  private GList collect(M m, long timeoutMillis) {
    m.polled = m.pollBuffer;
    try {
      pollAndReturnToken(timeoutMillis);
    } finally {
      m.polled = null;
    }
    return m.pollBuffer;
  }

  private void pollAndReturnToken(long timeoutMillis) {
    try {
      polls++;
      requireNonNull(poller.get()).poll(timeoutMillis);
    } finally {
      blocked = null;
      token.set(false);
    }
  }

  /** Sysmon only. Polls if nobody has for 10 ms. */
  public void pollIfNeglected(long now) {
    if (polls != pollsSeen || !hasWaiters()) {
      pollsSeen = polls;
      pollsSeenAt = now;
    } else if (now - pollsSeenAt >= NEGLECT_NANOS && tryToken()) {
      pollsSeen++;
      pollsSeenAt = now;
      pollingSysmon = Thread.currentThread();
      try {
        pollAndReturnToken(0);
      } finally {
        pollingSysmon = null;
      }
    }
  }

  /** Returns whether the caller is sysmon, in the middle of a poll. */
  public boolean isSysmonsPoll() {
    return Thread.currentThread().equals(pollingSysmon);
  }

  /** Closes the poller, once every M has ended. */
  public void close() {
    Poller current = poller.get();
    if (current != null) {
      current.close();
    }
  }
}
