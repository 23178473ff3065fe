package io.gmp.sim;

import io.gmp.internal.sched.G;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Chooses uniformly. Good at orders that need many switches close together. */
final class RandomWalk implements Strategy {
  private final SplitMix random;
  private final List<G> runnable = new ArrayList<>();

  /** At one safe point in this many, the running goroutine competes with the others. */
  private final int switchOdds;

  RandomWalk(SplitMix random) {
    this.random = random;
    switchOdds = 1 << random.nextInt(4);
  }

  @Override
  public void add(G g) {
    runnable.add(g);
  }

  @Override
  public void addYielding(G g) {
    add(g);
  }

  @Override
  public G pick() {
    int index = random.nextInt(runnable.size());
    G last = runnable.removeLast();
    return index == runnable.size() ? last : runnable.set(index, last);
  }

  @Override
  public G pickAgainst(G running) {
    if (random.nextInt(switchOdds) != 0) {
      return running;
    }
    add(running);
    return pick();
  }

  @Override
  public Collection<G> runnable() {
    return runnable;
  }

  @Override
  public boolean remove(G g) {
    return runnable.remove(g);
  }

  @Override
  public int size() {
    return runnable.size();
  }
}
