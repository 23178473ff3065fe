package io.gmp.sim;

import io.gmp.internal.sched.G;
import org.jspecify.annotations.Nullable;

/**
 * Supplies the {@link Chooser} with whatever could take the next step: the engine's runnable
 * goroutines, and g0. That placeholder is runnable while a timer is due or an offer waits, so
 * timers and offers race with the goroutines.
 */
final class Candidates {
  private final SimulatedEngine engine;
  private final Chooser chooser;
  private final G g0 = new G0();
  private boolean g0Runnable;

  Candidates(SimulatedEngine engine, Chooser chooser) {
    this.engine = engine;
    this.chooser = chooser;
  }

  /** Gives the chooser whatever has become runnable. */
  void collect() {
    for (G g = engine.pollRunnable(); g != null; g = engine.pollRunnable()) {
      chooser.add(g);
    }
    if (!g0Runnable && (engine.hasDueTimer() || engine.hasOffer())) {
      g0Runnable = true;
      chooser.add(g0);
    }
  }

  @Nullable G pick() {
    collect();
    return chooser.pick();
  }

  /** Returns whether {@code picked} is g0, which may then be collected again. */
  boolean claimG0(G picked) {
    if (!picked.equals(g0)) {
      return false;
    }
    g0Runnable = false;
    return true;
  }

  /** Empties the chooser into the engine's queue, where a dump finds the goroutines. */
  void giveAllBack() {
    for (G g = pick(); g != null; g = chooser.pick()) {
      if (!claimG0(g)) {
        engine.giveBack(g);
      }
    }
    g0Runnable = false;
  }

  /** As in Go, the scheduler's own goroutine. It is never spawned, so its id is 0. */
  private static final class G0 extends G {
    @Override
    protected void execute() {}

    @Override
    protected void failed(Throwable thrown) {}
  }
}
