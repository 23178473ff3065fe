package io.gmp.context;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.G;
import io.gmp.internal.sched.Launcher;
import io.gmp.internal.sched.Log;
import io.gmp.internal.sched.Refugees;
import org.jspecify.annotations.Nullable;

/** A goroutine of this package's own, which the scheduler's {@code propagate} does not wrap. */
final class Errand extends G {
  /** Dropped when it runs, since an idle M may still refer to its last goroutine. */
  private @Nullable Runnable job;

  private Errand(Runnable job) {
    this.job = job;
  }

  /** Never blocks or yields; returns false if that scheduler has closed. */
  static boolean launch(Engine engine, Runnable job) {
    return new Launcher(engine, () -> new Errand(job)).launch();
  }

  /** For a context that has outlived its scheduler: the default one never closes. */
  static void launchOnDefault(Runnable job) {
    Refugees.spawnOnDefault(new Errand(job));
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
