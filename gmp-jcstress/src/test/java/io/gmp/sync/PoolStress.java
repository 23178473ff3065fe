package io.gmp.sync;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LL_Result;

/** A put races the sweep of an empty pool. An actor plays the collector. */
@JCStressTest
@Outcome(id = "true, kept", expect = ACCEPTABLE, desc = "One of them asked for the next sweep")
@Outcome(expect = FORBIDDEN, desc = "The object would be kept for ever, or was dropped at once")
@State
public class PoolStress {
  private volatile Runnable nextSweep;
  private final Pool<String> pool = new Pool<>(() -> "new", sweep -> nextSweep = sweep);
  private final Runnable firstSweep;

  public PoolStress() {
    pool.put(pool.get());
    pool.get();
    firstSweep = nextSweep;
    nextSweep = null;
  }

  @Actor
  public void user() {
    pool.put("kept");
  }

  @Actor
  public void collector() {
    firstSweep.run();
  }

  @Arbiter
  public void check(LL_Result result) {
    result.r1 = nextSweep != null;
    result.r2 = pool.get();
  }
}
