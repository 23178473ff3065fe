package io.gmp.time;

import io.gmp.chan.ReceiveChan;
import io.gmp.internal.chan.Countdown;
import io.gmp.internal.chan.TimerChannel;
import io.gmp.internal.jdk.Headroom;
import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.SafePoint;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A single event, like {@code time.Timer} since Go 1.23: once {@link #stop} or {@link #reset} has
 * returned, no value from before it can be received, so there is never a channel to drain. Any
 * thread may use it.
 *
 * {@snippet :
 * var idle = GoTimer.start(limit);
 * var select = new Select();
 * var message = select.receive(messages);
 * select.receive(idle.chan());
 * while (select.await() == message) {
 *   handle(message.value());
 *   idle.reset(limit);
 * }
 * }
 */
public final class GoTimer implements AutoCloseable {
  private final Countdown countdown;
  private final @Nullable ReceiveChan<Instant> chan;

  GoTimer(Countdown countdown, @Nullable ReceiveChan<Instant> chan) {
    this.countdown = countdown;
    this.chan = chan;
  }

  /**
   * Starts a timer, like {@code time.NewTimer}.
   *
   * @param delay zero or less is due at once
   * @return the timer
   */
  public static GoTimer start(Duration delay) {
    GoTimer timer = stopped();
    timer.reset(delay);
    return timer;
  }

  /** {@return a timer that does nothing until it is {@linkplain #reset reset}} */
  public static GoTimer stopped() {
    var channel = new TimerChannel();
    return new GoTimer(channel, (ReceiveChan<Instant>) channel.receiveOnly());
  }

  /**
   * {@return the channel, which gives the time at which the timer was due, and never closes}
   *
   * @throws IllegalStateException if this timer came from {@link Time#afterFunc}
   */
  public ReceiveChan<Instant> chan() {
    if (chan == null) {
      throw new IllegalStateException("a timer made by Time.afterFunc has no channel");
    }
    return chan;
  }

  /**
   * Cancels the event. It does not wait for a goroutine that {@link Time#afterFunc} has spawned.
   *
   * @return true if this call prevented it; false if the timer was stopped already, its value
   *     received, or its goroutine spawned
   */
  public boolean stop() {
    Headroom.ensure();
    SafePoint.poll();
    return countdown.disarm();
  }

  /**
   * Stops the timer and starts it again, in one step.
   *
   * @param delay zero or less is due at once
   * @return what {@link #stop} would have
   */
  public boolean reset(Duration delay) {
    Headroom.ensure();
    SafePoint.poll();
    return countdown.arm(Clock.after(delay));
  }

  /** Stops the timer. */
  @Override
  public void close() {
    stop();
  }
}
