package io.gmp.context;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.jdk.Log;
import io.gmp.internal.sched.G;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A goroutine of this package's own, which the scheduler's {@code propagate} does not wrap. */
final class InternalGoroutine extends G {
  /** Dropped when it runs, since an idle M may still refer to its last goroutine. */
  private @Nullable Runnable job;

  private InternalGoroutine(Runnable job) {
    this.job = job;
  }

  /** Called before a timer starts, so that whoever fires it has nothing to load or link. */
  static Supplier<G> doing(Runnable job) {
    return () -> new InternalGoroutine(job);
  }

  @Override
  protected void execute() {
    Runnable taken = requireNonNull(job);
    job = null;
    taken.run();
  }

  @Override
  protected void failed(Throwable failure) {
    Log.logger().log(System.Logger.Level.ERROR, "failed to end a context", failure);
  }

  @Override
  public String name() {
    return "context";
  }
}
