package io.gmp;

import io.gmp.internal.inspect.Gauges;
import io.gmp.internal.inspect.Inspector;
import io.gmp.internal.jdk.AdoptingPool;
import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.Stack;

/**
 * {@link Go#adoptVirtualThreads}: the JDK's default scheduler, once gmp has taken its place. Its
 * figures are the default scheduler's.
 */
final class Adoption extends AdoptingPool {
  private static boolean done;

  private final Scheduler scheduler;

  private Adoption(Scheduler scheduler) {
    this.scheduler = scheduler;
  }

  static synchronized void begin() {
    if (!done) {
      new Adoption(DefaultScheduler.get()).install();
      done = true;
    }
  }

  @Override
  protected void adopt(Thread thread, Runnable task) {
    // Neither can refuse: the default scheduler never closes, and a goroutine keeps its own open.
    Stack starter = Stack.current();
    Engine engine =
        starter != null && starter.goroutine() != null ? starter.engine() : scheduler.engine;
    Stack.adopt(thread, new Adopted(thread.getName(), task), engine);
  }

  @Override
  public int getParallelism() {
    return scheduler.maxProcs();
  }

  @Override
  public int setParallelism(int size) {
    if (size < 1) {
      throw new IllegalArgumentException("the parallelism must be at least 1: " + size);
    }
    return scheduler.maxProcs(size);
  }

  @Override
  public int getPoolSize() {
    return inspector().gauges().threads();
  }

  @Override
  public int getActiveThreadCount() {
    return (int) inspector().machines().stream().filter(m -> m.goroutine() != Gauges.NONE).count();
  }

  @Override
  public long getQueuedTaskCount() {
    return inspector().gauges().runnable();
  }

  private Inspector inspector() {
    return Inspector.of(scheduler.engine);
  }

  /** What {@code jcmd PID Thread.vthread_scheduler} prints. */
  @Override
  public String toString() {
    return ("gmp " + scheduler + " [parallelism = " + getParallelism())
        + (", size = " + getPoolSize() + ", active = " + getActiveThreadCount())
        + (", tasks = " + getQueuedTaskCount() + "]");
  }

  /** A goroutine whose failure goes where the JDK would send it. */
  private static final class Adopted extends GoroutineHandle {
    /** Hides a {@link Body}, so that it runs by {@code run}, as under the JDK. */
    @SuppressWarnings("UnnecessaryMethodReference")
    Adopted(String name, Runnable task) {
      super(name, task instanceof Body ? (Runnable) task::run : task);
    }

    @Override
    protected void failed(Throwable failure) {
      if (!(failure instanceof GoExit)) {
        Thread thread = Thread.currentThread();
        thread.getUncaughtExceptionHandler().uncaughtException(thread, failure);
      }
    }
  }
}
