package io.gmp.internal.chan;

import static io.gmp.internal.timer.Timer.NEVER;

import io.gmp.internal.Access;
import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.Timers;
import io.gmp.internal.timer.Timer;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The channel of a timer or a ticker, by Go 1.23's rules.
 *
 * <p>It has an alarm in a timer heap only while a receiver is queued. At other times a receiver
 * asks the clock, so a timer that nobody waits on costs the scheduler nothing and is garbage once
 * dropped.
 *
 * <p>A tick and a change of schedule each take place wholly under the channel's lock, and a change
 * empties the buffer, so no value of an earlier schedule can be received after it. The alarm only
 * prompts a look at {@link #when}, so one that comes late, after such a change, does no harm.
 */
public final class TimerChannel extends Channel<Instant> implements Countdown {
  // All under the lock.
  private long when = NEVER;
  private long period;
  private boolean armed;
  private @Nullable Alarm alarm;

  /** Creates a channel with no schedule. */
  public TimerChannel() {
    super(1);
  }

  /** The buffer is hidden, because a stop or a reset can still remove its value. */
  @Override
  public int size() {
    return 0;
  }

  @Override
  public int capacity() {
    return 0;
  }

  @Override
  public boolean disarm() {
    return reschedule(false, NEVER, 0);
  }

  @Override
  public boolean arm(long time) {
    return reschedule(true, time, 0);
  }

  /** Ticks every {@code nanos} from now on, in place of any earlier schedule. */
  public void repeat(long nanos) {
    reschedule(true, Clock.after(nanos), nanos);
  }

  private boolean reschedule(boolean arm, long time, long nanos) {
    boolean pending;
    Timers timers;
    lock();
    try {
      pending = discardBuffered() || armed;
      armed = arm;
      when = time;
      period = nanos;
      timers = placeAlarm();
    } finally {
      unlock();
    }
    announce(timers, time);
    return pending;
  }

  @Override
  protected void refresh() {
    tickIfDue(Clock.now());
  }

  private void tickIfDue(long now) {
    Instant tick;
    Sudog receiver;
    Timers timers;
    long next;
    lock();
    try {
      if (when > now) {
        return;
      }
      long lateness = Clock.now() - when; // Read first, so that the value is never early.
      tick = Clock.wallTime().minusNanos(lateness);
      next = period == 0 ? NEVER : nextTick(now);
      when = next;
      armed = period != 0;
      receiver = claimReceiver();
      if (receiver == null) {
        offer(tick); // A full buffer keeps the older tick.
      }
      timers = placeAlarm();
    } finally {
      unlock();
    }
    if (receiver != null) {
      handOver(tick, receiver);
    }
    announce(timers, next);
  }

  /** Skips the ticks that were missed, and keeps the phase. */
  private long nextTick(long now) {
    long next = now + (period - (now - when) % period);
    return next < 0 ? NEVER : next;
  }

  /** Moves the alarm to the caller's scheduler, which may mean starting the default one. */
  @Override
  public void waitBegan() {
    Timers current = Access.currentEngine().timers();
    Timers timers;
    long time;
    lock();
    try {
      if (alarm == null) {
        alarm = new Alarm();
      }
      alarm.timers = current;
      timers = placeAlarm();
      time = when;
    } finally {
      unlock();
    }
    announce(timers, time);
  }

  @Override
  protected void waitEnded() {
    lock();
    try {
      if (!hasReceivers()) {
        placeAlarm();
      }
    } finally {
      unlock();
    }
  }

  /** Under the lock. Makes the alarm match the state, and returns where it must be announced. */
  private @Nullable Timers placeAlarm() {
    return placeAlarmAt(when);
  }

  private @Nullable Timers placeAlarmAt(long time) {
    if (alarm == null) {
      return null;
    }
    alarm.stop();
    if (!hasReceivers()) {
      alarm.timers = null;
    }
    if (alarm.timers == null || time == NEVER) {
      return null;
    }
    alarm.timers.insert(alarm, time);
    return alarm.timers;
  }

  private static void announce(@Nullable Timers timers, long time) {
    if (timers != null) {
      timers.announce(time);
    }
  }

  private final class Alarm extends Timer {
    /**
     * The timers of the latest receiver's scheduler. While this is null, the next receiver sets it.
     */
    @Nullable Timers timers;

    @Override
    protected void fire(long now) {
      tickIfDue(now);
    }

    @Override
    protected void postpone(long earliest) {
      Timers placed;
      long time;
      lock();
      try {
        time = Math.max(when, earliest);
        placed = placeAlarmAt(time);
      } finally {
        unlock();
      }
      announce(placed, time);
    }
  }
}
