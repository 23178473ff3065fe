package io.gmp.time;

import static java.util.Objects.requireNonNull;

import io.gmp.Body;
import io.gmp.chan.ReceiveChan;
import io.gmp.internal.Access;
import io.gmp.internal.jdk.Headroom;
import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.SafePoint;
import java.time.Duration;
import java.time.Instant;

/**
 * The clock that gmp's timers follow, and their shorthands. Wherever a delay is asked for, zero or
 * less means now, and one of more than about 292 years means never.
 *
 * {@snippet :
 * var deadline = Time.after(Duration.ofSeconds(1));
 * while (select(replies.onReceive(all::add), deadline.onReceive(time -> false))) {}
 * }
 */
public final class Time {
  private Time() {}

  /** {@return the time of day, like {@code time.Now}} */
  public static Instant now() {
    SafePoint.poll();
    return Clock.wallTime();
  }

  /** {@return monotonic nanoseconds from an arbitrary origin, for measuring intervals} */
  public static long nanoTime() {
    SafePoint.poll();
    return Clock.now();
  }

  /**
   * Starts a timer and returns its channel, like {@code time.After}. It needs no stopping: a timer
   * that nobody waits on is ordinary garbage.
   *
   * @param delay how long until the channel has its one value
   * @return the channel
   */
  public static ReceiveChan<Instant> after(Duration delay) {
    return GoTimer.start(delay).chan();
  }

  /**
   * Spawns a goroutine after a delay, like {@code time.AfterFunc}. It runs on the caller's
   * scheduler, and not at all if that has closed by then.
   *
   * @param delay how long until the spawn
   * @param body the goroutine's code
   * @return a timer, without a channel, that can stop or repeat the spawn
   */
  public static GoTimer afterFunc(Duration delay, Body body) {
    Headroom.ensure();
    requireNonNull(body, "body");
    long when = Clock.after(delay);
    var spawn = new DelayedSpawn(Access.currentEngine().timers(), Access.get().prepare(body));
    spawn.arm(when);
    SafePoint.poll();
    return new GoTimer(spawn, null);
  }
}
