package io.gmp.internal.jdk;

import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;

/**
 * Stands in for one of the JDK's timer threads, and offers each timeout to the calling carrier
 * first. This class is only a template: {@link TimeoutHook} defines a copy of it in java.base, so
 * it must use nothing of gmp's. Every copy of gmp shares that copy, so its behaviour cannot change
 * unless its name there does too.
 */
final class TimeoutRouter extends ScheduledThreadPoolExecutor {
  private final ScheduledExecutorService jdkTimers;

  TimeoutRouter(ScheduledExecutorService jdkTimers) {
    super(0);
    this.jdkTimers = jdkTimers;
  }

  @Override
  public ScheduledFuture<?> schedule(Runnable command, long delay, TimeUnit unit) {
    if (Thread.currentThread() instanceof LongFunction<?> carrier
        && carrier.apply(unit.toNanos(delay)) instanceof ScheduledFuture<?> taken) {
      return taken;
    }
    return jdkTimers.schedule(command, delay, unit);
  }
}
