package io.gmp;

import io.gmp.internal.Access;
import io.gmp.internal.Launcher;
import io.gmp.internal.inspect.LaneGauges;
import io.gmp.internal.sched.Config;
import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.G;
import io.gmp.internal.sched.Simulator;
import java.util.function.BiConsumer;

/** This package's side of {@link Access}, which loads it by name. */
final class SchedulerAccess extends Access {
  static {
    install(new SchedulerAccess());
  }

  @Override
  public Engine defaultEngine() {
    return DefaultScheduler.get().engine;
  }

  @Override
  public Engine simulatedEngine(
      Config config, Simulator simulator, BiConsumer<G, Throwable> onPanic) {
    PanicHandler handler = (goroutine, failure) -> onPanic.accept((G) goroutine, failure);
    return new Scheduler(config, simulator, handler).engine;
  }

  @Override
  public Engine engineOf(AutoCloseable scheduler) {
    return ((Scheduler) scheduler).engine;
  }

  @Override
  public Record statsOf(Record laneGauges) {
    return new LaneHandle.Figures((LaneGauges) laneGauges);
  }

  @Override
  public boolean propagates() {
    return Go.scheduler().propagates();
  }

  @Override
  public Runnable propagate(Runnable body) {
    return Go.scheduler().prepare(body);
  }

  @Override
  public G spawn(Runnable body, Runnable onFinish) {
    return Go.scheduler().start(new GoroutineHandle.Reporting(body, onFinish));
  }

  @Override
  public Launcher prepare(Runnable body) {
    Scheduler scheduler = Go.scheduler();
    Runnable prepared = scheduler.prepare(body);
    return new Launcher(scheduler.engine, () -> new GoroutineHandle("", prepared));
  }
}
