package io.gmp.internal.sched;

import static java.util.Comparator.comparingDouble;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.LongConsumer;
import org.junit.jupiter.api.Test;

/** The test plays the Ps of an engine that has no thread, on a clock of its own. */
final class ShareModelTest {
  private static final long MILLI = 1_000_000;
  private static final int SEEDS = 25;

  private static void forEachSeed(LongConsumer check) {
    for (long seed = 0; seed < SEEDS; seed++) {
      try {
        check.accept(seed);
      } catch (AssertionError e) {
        throw new AssertionError("seed " + seed + ": " + e.getMessage(), e);
      }
    }
  }

  /** Each phase wakes other lanes, so one that had saved credit while idle would get too much. */
  @Test
  void busyLanesShareThePsByWeightAsFarAsTheirCapsAllow() {
    forEachSeed(
        seed -> {
          Model model = new Model(seed);
          List<LaneState> lanes = new ArrayList<>(List.of(model.engine.lanes.standard));
          for (int i = model.random.nextInt(1, 12); i > 0; i--) {
            lanes.add(model.addLane(false));
          }
          for (int phase = 0; phase < 4; phase++) {
            lanes.forEach(lane -> model.setBusy(lane, model.random.nextInt(3) != 0));
            assertShares(fairShares(model.busy, model.ps.length), model.run(2_000 * MILLI));
          }
        });
  }

  @Test
  void backgroundLanesShareTwoPercentAndWhatNobodyWants() {
    forEachSeed(
        seed -> {
          Model model = new Model(seed);
          List<LaneState> background = List.of(model.addLane(true), model.addLane(true));
          LaneState web = model.addLane(1, false, LaneState.UNCAPPED);
          background.forEach(lane -> model.setBusy(lane, true));
          int procs = model.ps.length;
          for (int phase = 0; phase < 2; phase++) {
            model.setBusy(web, false);
            assertShares(fairShares(model.busy, procs), model.run(1_000 * MILLI));
            model.setBusy(web, true);
            Map<LaneState, Double> used = model.run(4_000 * MILLI);
            assertEquals(0.02, 1 - used.get(web) / procs, 0.005);
          }
        });
  }

  @Test
  void aLoopThatNeverYieldedDoesNotStopItsLaneForAsLongAgain() {
    Model model = new Model(0);
    LaneState standard = model.engine.lanes.standard;
    model.setBusy(model.addLane(100, false, LaneState.UNCAPPED), true);
    model.setBusy(standard, true);
    model.chooser.charge(standard, 60_000 * MILLI);
    assertShares(fairShares(model.busy, model.ps.length), model.run(2_000 * MILLI));
  }

  @Test
  void theHeapGivesTheLeastVirtualTimeFirst() {
    forEachSeed(
        seed -> {
          Model model = new Model(seed);
          SplittableRandom random = model.random;
          LaneHeap heap = new LaneHeap();
          List<LaneState> listed = new ArrayList<>();
          for (int step = 0; step < 1_000 || !listed.isEmpty(); step++) {
            int choice = listed.isEmpty() ? 0 : step < 1_000 ? random.nextInt(5) : 4;
            if (choice < 2) {
              listed.add(model.addLane(false));
              listed.getLast().virtualTime = random.nextInt(200);
              heap.add(listed.getLast());
            } else if (choice == 2) {
              heap.remove(listed.remove(random.nextInt(listed.size())));
            } else if (choice == 3) {
              LaneState charged = listed.get(random.nextInt(listed.size()));
              charged.virtualTime += random.nextInt(50);
              heap.siftDown(charged);
            } else if (step >= 1_000) {
              listed.remove(heap.first());
              heap.remove(heap.first());
            }
            assertFirst(listed, heap);
          }
        });
  }

  private static void assertFirst(List<LaneState> listed, LaneHeap heap) {
    assertEquals(listed.size(), heap.size());
    if (listed.isEmpty()) {
      assertNull(heap.first());
    } else {
      LaneState least = Collections.min(listed, comparingDouble(lane -> lane.virtualTime));
      assertEquals(least.virtualTime, heap.first().virtualTime);
    }
  }

  /** Returns each lane's Ps: by weight, with what a cap leaves over going to the others. */
  private static Map<LaneState, Double> fairShares(Set<LaneState> busy, int procs) {
    List<LaneState> lanes = new ArrayList<>(busy);
    lanes.sort(comparingDouble(lane -> (double) lane.settings.cap() / lane.settings.weight()));
    double left = procs;
    double weights = lanes.stream().mapToInt(lane -> lane.settings.weight()).sum();
    Map<LaneState, Double> shares = new HashMap<>();
    for (LaneState lane : lanes) {
      double share = Math.min(lane.settings.cap(), left * lane.settings.weight() / weights);
      shares.put(lane, share);
      left -= share;
      weights -= lane.settings.weight();
    }
    return shares;
  }

  private static void assertShares(Map<LaneState, Double> fair, Map<LaneState, Double> used) {
    fair.forEach(
        (lane, share) ->
            assertEquals(
                share, used.getOrDefault(lane, 0.0), 0.1 * share + 0.005, lane.settings::toString));
  }

  /** A lane is busy while a goroutine lies in its queue. No P ever takes it. */
  private static final class Model {
    final SplittableRandom random;
    final Engine engine = new Engine(Config.DEFAULTS, this);
    final LaneChooser chooser = engine.lanes.chooser;
    final P[] ps;
    final Set<LaneState> busy = new LinkedHashSet<>();

    /** The length of each P's turn, or 0 while it is idle, and when that ends. */
    private final long[] turn;

    private final long[] turnEnd;
    private long now;
    private int names;

    Model(long seed) {
      random = new SplittableRandom(seed);
      ps = Arrays.copyOf(engine.procs.growTo(32, engine), 1 << random.nextInt(6));
      engine.procs.shrinkTo(ps);
      turn = new long[ps.length];
      turnEnd = new long[ps.length];
    }

    LaneState addLane(boolean background) {
      int cap = random.nextInt(3) == 0 ? random.nextInt(1, 4) : LaneState.UNCAPPED;
      return addLane(random.nextInt(20, 500), background, cap);
    }

    LaneState addLane(int weight, boolean background, int cap) {
      return engine.lanes.add(
          new LaneState.Settings("lane " + names++, weight, background, cap), lane -> lane);
    }

    void setBusy(LaneState lane, boolean wanted) {
      if (wanted && busy.add(lane)) {
        lane.queue.addWoken(new Ms.Nothing());
      } else if (!wanted && busy.remove(lane)) {
        lane.queue.pollWoken();
      }
    }

    /** Returns how many Ps each lane has had, on average. */
    Map<LaneState, Double> run(long nanos) {
      Map<LaneState, Double> used = new HashMap<>();
      for (long end = now + nanos; now < end; ) {
        int id = 0;
        for (int other = 1; other < ps.length; other++) {
          id = turnEnd[other] < turnEnd[id] ? other : id;
        }
        chooser.accrue(ps.length * (turnEnd[id] - now));
        now = turnEnd[id];
        if (turn[id] != 0) {
          chooser.charge(ps[id].lane, turn[id]);
          used.merge(ps[id].lane, (double) turn[id] / nanos, Double::sum);
        }
        beginTurn(id);
      }
      return used;
    }

    private void beginTurn(int id) {
      LaneState next = chooser.nextTurn(ps[id]);
      next = next != null ? next : chooser.serveBackground(ps[id]);
      long length = random.nextLong(MILLI / 2, 2 * MILLI);
      turn[id] = next == null ? 0 : length;
      turnEnd[id] = now + length;
      if (next == null) {
        for (LaneState lane : busy) {
          assertEquals(lane.settings.cap(), serving(lane), "a P idles beside work");
        }
      } else {
        assertTrue(busy.contains(next), "a P serves an idle lane");
        assertTrue(serving(next) <= next.settings.cap(), "a cap is passed");
      }
    }

    private int serving(LaneState lane) {
      return (int) Arrays.stream(ps).filter(p -> p.lane == lane).count();
    }
  }
}
