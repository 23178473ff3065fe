package io.gmp.time;

import static java.util.Objects.requireNonNull;

import io.gmp.chan.ReceiveChan;
import io.gmp.internal.chan.TimerChannel;
import io.gmp.internal.jdk.Headroom;
import io.gmp.internal.sched.SafePoint;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;

/**
 * A repeating event, like {@code time.Ticker}. For a slow receiver it keeps one tick and drops the
 * rest, without drifting. Once {@link #stop} or {@link #reset} has returned, no tick from before it
 * can be received. A ticker that nobody waits on costs nothing, and is garbage once dropped.
 *
 * {@snippet :
 * try (var ticker = Ticker.start(Duration.ofSeconds(1))) {
 *   for (var tick : ticker.chan()) report(tick);
 * }
 * }
 */
public final class Ticker implements AutoCloseable {
  private final TimerChannel channel = new TimerChannel();
  private final ReceiveChan<Instant> chan = (ReceiveChan<Instant>) channel.receiveOnly();

  private Ticker() {}

  /**
   * Starts a ticker, like {@code time.NewTicker}.
   *
   * @param period the time to the first tick, and between ticks
   * @return the ticker
   * @throws IllegalArgumentException if the period is not positive
   */
  public static Ticker start(Duration period) {
    var ticker = new Ticker();
    ticker.reset(period);
    return ticker;
  }

  /** {@return the channel, which gives the time at which each tick was due, and never closes} */
  public ReceiveChan<Instant> chan() {
    return chan;
  }

  /** Stops the ticks, until the next {@link #reset}. */
  public void stop() {
    Headroom.ensure();
    SafePoint.poll();
    channel.disarm();
  }

  /**
   * Starts afresh, whether or not the ticker was stopped.
   *
   * @param period the time to the next tick, and between ticks
   * @throws IllegalArgumentException if the period is not positive; the ticker is then unchanged
   */
  public void reset(Duration period) {
    Headroom.ensure();
    if (!requireNonNull(period, "period").isPositive()) {
      throw new IllegalArgumentException("a ticker's period must be positive: " + period);
    }
    SafePoint.poll();
    channel.repeat(TimeUnit.NANOSECONDS.convert(period));
  }

  /** Stops the ticks. */
  @Override
  public void close() {
    stop();
  }
}
