package io.gmp.sim;

import io.gmp.internal.sched.G;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;

/**
 * Probabilistic concurrency testing (Burckhardt and others, ASPLOS 2010): goroutines get random
 * priorities, the first in rank always runs, and at a few random steps it drops to the last. Good
 * at orders in which one goroutine must lag far behind, which a random walk hardly ever produces.
 */
final class Pct implements Strategy {
  private static final int MAX_CHANGE_POINTS = 3;

  private record Ranked(long rank, G g) implements Comparable<Ranked> {
    @Override
    public int compareTo(Ranked other) {
      return Long.compare(rank, other.rank);
    }
  }

  private final PriorityQueue<Ranked> runnable = new PriorityQueue<>();
  private final long salt;
  private final int[] changePoints;

  /** Ranks from 0 up. All the others are negative, and follow from the goroutine's id. */
  private final Map<G, Long> demoted = new HashMap<>();

  private long demotions;
  private int step;
  private int nextChange;

  /** Spreads the change points over the first {@code horizon} steps. */
  Pct(SplitMix random, int horizon) {
    salt = random.nextLong();
    changePoints = new int[random.nextInt(MAX_CHANGE_POINTS + 1)];
    Arrays.setAll(changePoints, unused -> random.nextInt(horizon));
    Arrays.sort(changePoints);
  }

  private long rankOf(G g) {
    Long low = demotions == 0 ? null : demoted.get(g);
    return low != null ? low : SplitMix.mix(salt + g.id()) | Long.MIN_VALUE;
  }

  @Override
  public void add(G g) {
    runnable.add(new Ranked(rankOf(g), g));
  }

  /** Drops it to the last rank, or one that polls and yields would starve the one it waits for. */
  @Override
  public void addYielding(G g) {
    demoted.put(g, demotions++);
    add(g);
  }

  @Override
  public G pick() {
    for (; isChangePoint(); nextChange++) {
      addYielding(runnable.remove().g());
    }
    step++;
    return runnable.remove().g();
  }

  @Override
  public G pickAgainst(G running) {
    add(running);
    return pick();
  }

  private boolean isChangePoint() {
    return nextChange < changePoints.length && changePoints[nextChange] == step;
  }

  @Override
  public Collection<G> runnable() {
    return runnable.stream().sorted().map(Ranked::g).toList();
  }

  @Override
  public boolean remove(G g) {
    return runnable.remove(new Ranked(rankOf(g), g));
  }

  @Override
  public int size() {
    return runnable.size();
  }
}
