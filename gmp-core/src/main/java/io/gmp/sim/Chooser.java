package io.gmp.sim;

import io.gmp.internal.sched.G;
import org.jspecify.annotations.Nullable;

/**
 * Decides who runs next, by {@link Pct} and {@link RandomWalk} in turns.
 *
 * <p>PCT wants to know how many steps a run has, but a seed must replay by itself, with nothing
 * learnt from earlier runs. So each turn draws its own horizon, short ones most often. A short run
 * then has one strategy throughout; a long one has many, and nobody starves.
 */
final class Chooser {
  private static final int MIN_HORIZON = 8;
  private static final int HORIZON_DOUBLINGS = 11;
  private static final int MIN_TURN = 128;

  private final SplitMix random;
  private Strategy strategy;
  private int choicesLeft;

  /** The goroutine that stopped at a safe point in the last step. */
  private @Nullable G running;

  Chooser(SplitMix random) {
    this.random = random;
    strategy = draw(0);
  }

  private Strategy draw(int runnable) {
    int doublings = random.nextInt(HORIZON_DOUBLINGS);
    int horizon = MIN_HORIZON << Math.min(doublings, random.nextInt(HORIZON_DOUBLINGS));
    choicesLeft = Math.max(horizon, MIN_TURN) + runnable; // Covers the cost of moving them.
    return random.nextInt(3) == 0 ? new RandomWalk(random) : new Pct(random, horizon);
  }

  void add(G g) {
    strategy.add(g);
  }

  void addYielding(G g) {
    strategy.addYielding(g);
  }

  /** Adds the goroutine that has just stopped at a safe point. */
  void addRunning(G g) {
    running = g;
  }

  boolean isEmpty() {
    return running == null && strategy.size() == 0;
  }

  /** Removes and returns the next to run, if anybody is runnable. */
  @Nullable G pick() {
    G last = running;
    running = null;
    if (strategy.size() == 0) {
      return last;
    }
    if (choicesLeft-- == 0) {
      Strategy next = draw(strategy.size());
      strategy.runnable().forEach(next::add);
      strategy = next;
    }
    return last == null ? strategy.pick() : strategy.pickAgainst(last);
  }

  /** Removes {@code g}, which is to run out of turn; returns false if it is not runnable. */
  boolean take(G g) {
    if (g.equals(running)) {
      running = null;
      return true;
    }
    endRunning();
    return strategy.remove(g);
  }

  /** Makes the goroutine at a safe point one candidate like any other. */
  void endRunning() {
    if (running != null) {
      strategy.add(running);
      running = null;
    }
  }
}
