package io.gmp;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import java.util.concurrent.CompletableFuture;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.Z_Result;

/** A future that is asked for while its task settles. The task is never spawned. */
@JCStressTest
@Outcome(id = "true", expect = ACCEPTABLE, desc = "One of them completed it")
@Outcome(expect = FORBIDDEN, desc = "The future would never complete")
@State
public class TaskFutureStress {
  private final TaskHandle<Integer> task = new TaskHandle<>(() -> 1, Go.scheduler());
  private CompletableFuture<Integer> future;

  @Actor
  public void asker() {
    future = task.toCompletableFuture();
  }

  @Actor
  public void canceller() {
    task.cancel(false);
  }

  @Arbiter
  public void check(Z_Result result) {
    result.r1 = future.isCancelled();
  }
}
