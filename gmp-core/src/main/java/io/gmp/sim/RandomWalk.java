package io.gmp.sim;

import io.gmp.internal.sched.G;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Chooses uniformly. Good at orders that need many switches close together. */
final class RandomWalk implements Strategy {
  private final Dice dice;
  private final List<G> runnable = new ArrayList<>();

  /** The goroutine at a safe point has to take its chance at one in this many. */
  private final int patience;

  RandomWalk(Dice dice) {
    this.dice = dice;
    patience = 1 << dice.nextInt(4);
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
    int index = dice.nextInt(runnable.size());
    G last = runnable.removeLast();
    return index == runnable.size() ? last : runnable.set(index, last);
  }

  @Override
  public G pickAgainst(G running) {
    if (dice.nextInt(patience) != 0) {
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
