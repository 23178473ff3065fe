package io.gmp.sim;

import io.gmp.internal.sched.G;
import java.util.Collection;

/** A way to choose among the runnable goroutines, which it holds. */
interface Strategy {
  /** Adds a goroutine that has become runnable. */
  void add(G g);

  /** Removes and returns the goroutine to run. There is at least one. */
  G pick();

  /** As {@link #pick}, where {@code running}, at a safe point, is one more candidate. */
  G pickAgainst(G running);

  /** Adds a goroutine that has asked for others to go first. */
  void addYielding(G g);

  /** Returns the goroutines held, in an order that depends on the seed alone. */
  Collection<G> runnable();

  /** Removes {@code g}; returns false if it is not runnable. */
  boolean remove(G g);

  int size();
}
