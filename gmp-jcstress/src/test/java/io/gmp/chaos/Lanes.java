package io.gmp.chaos;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Lane;
import io.gmp.internal.sched.M;
import io.gmp.internal.sched.Rest;
import io.gmp.testing.Hogs;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** Acts with lanes. Each ends by checking that its lanes have nothing left counted. */
final class Lanes {
  /** The acts in which no goroutine computes until another has run. A cap would hold those up. */
  private static final List<Act> NEVER_SPIN =
      List.of(
          Act.TREE,
          Act.BURSTS,
          Act.CANCELS,
          Act.PANICS,
          Act.PARALLEL,
          Act.PING_PONG,
          Act.CROWD,
          Act.MUTEX,
          Act.READERS_AND_WRITERS,
          Act.SEMAPHORE,
          Act.TURNS,
          Act.TIMERS,
          Act.CONTEXTS,
          Act.BLOCKED,
          Act.LOCKED,
          Act.RESIZES,
          Act.ECHO,
          Act.DUMPS,
          Act.LEAKS);

  private static final AtomicLong NAMES = new AtomicLong();

  private Lanes() {}

  private static Lane.Builder lane(Round round, SplittableRandom random) {
    return round.scheduler.lane("lane " + NAMES.incrementAndGet()).weight(random.nextInt(50, 400));
  }

  private static Lane anyLane(Round round, SplittableRandom random) {
    Lane.Builder builder = lane(round, random);
    if (random.nextBoolean()) {
      builder.maxProcs(random.nextInt(1, 3));
    }
    return (random.nextInt(4) == 0 ? builder.background() : builder).build();
  }

  /** Plays other acts, each in a lane. */
  static void others(Round round, SplittableRandom random) throws Exception {
    Cast cast = new Cast(round, random);
    cast.add(
        random.nextInt(1, 4),
        own -> {
          boolean free = own.nextInt(4) == 0;
          Lane lane = free ? lane(round, own).build() : anyLane(round, own);
          Act act =
              free && own.nextBoolean() ? Act.HOGS : NEVER_SPIN.get(own.nextInt(NEVER_SPIN.size()));
          run(lane, () -> act.script.play(round, own));
          Rest.close(lane, round.scheduler);
        });
    cast.join();
  }

  private static void run(Lane lane, Body body) throws Exception {
    lane.call(
        () -> {
          body.execute();
          return true;
        });
  }

  /**
   * Some lanes have work without end, and one may be held up. Every other lane still gets turns.
   */
  static void turns(Round round, SplittableRandom random) throws Exception {
    List<Lane> lanes = new ArrayList<>();
    Hogs floods = new Hogs();
    Cast flooding = new Cast(round, random);
    for (int i = random.nextInt(1, 4); i > 0; i--) {
      Lane lane = anyLane(round, random);
      lanes.add(lane);
      flooding.add(own -> run(lane, () -> flood(round, floods, own)));
    }
    Lane heldUp = lane(round, random).maxProcs(1).build();
    if (round.overruns && random.nextBoolean()) {
      flooding.add(2, own -> run(heldUp, floods::spin));
    }
    Cast cast = new Cast(round, random);
    cast.addGoroutines(1, Dice::dawdle);
    for (Lane lane : lanes) {
      cast.add(own -> run(lane, Go::gosched));
    }
    cast.join();
    floods.stop();
    flooding.join();
    lanes.add(heldUp);
    lanes.forEach(lane -> Rest.close(lane, round.scheduler));
  }

  private static void flood(Round round, Hogs floods, SplittableRandom random) throws Exception {
    int kind = random.nextInt(3);
    while (!floods.stopped()) {
      if (kind == 0) {
        Go.spawn(() -> {}).join();
      } else if (kind == 2 && round.preempts) {
        Go.checkpoint();
      } else {
        Go.gosched();
      }
    }
  }

  /** No more compute at once than the cap allows, while Ps come and go. */
  static void cap(Round round, SplittableRandom random) throws Exception {
    int cap = random.nextInt(1, 3);
    Lane lane = lane(round, random).maxProcs(cap).build();
    Queue<Stretch> stretches = new ConcurrentLinkedQueue<>();
    Cast cast = new Cast(round, random);
    cast.add(
        random.nextInt(2, 7),
        own -> {
          for (int i = 0; i < 10; i++) {
            long nanos = own.nextInt(30) == 0 ? 3_000_000 : own.nextInt(100_000);
            Body work = () -> compute(nanos, stretches);
            run(
                lane,
                () -> {
                  Goroutine child = Go.spawn(work);
                  Dice.dawdle(own);
                  work.execute();
                  child.join();
                  work.execute();
                });
          }
        });
    cast.add(
        own -> {
          for (int i = own.nextInt(12); i > 0; i--) {
            round.scheduler.maxProcs(Round.chooseProcs(own));
            Thread.sleep(Dice.brief(own));
          }
        });
    cast.join();
    for (Stretch one : stretches) {
      long together = stretches.stream().filter(other -> other.covers(one.start)).count();
      assertTrue(together <= cap, together + " computed at once");
    }
    Rest.close(lane, round.scheduler);
  }

  private record Stretch(long start, long end) {
    boolean covers(long time) {
      return time - start >= 0 && time - end < 0;
    }
  }

  /**
   * An injected delay is a blocking call, after which a goroutine may pass the cap. So a stretch is
   * left out if its M was found blocked, or may have been found so and then found computing again.
   */
  private static void compute(long nanos, Queue<Stretch> stretches) {
    Go.checkpoint();
    long before = System.nanoTime();
    M m = M.current();
    boolean hadP = m.heldP() != null;
    long start = System.nanoTime();
    Dice.compute(nanos);
    long end = System.nanoTime();
    if (hadP && m.loss() != M.Loss.BLOCKED && System.nanoTime() - before < 20_000_000) {
      stretches.add(new Stretch(start, end));
    }
  }

  /** Each entry runs once or is told that it never will, through cancels, timeouts and a close. */
  static void admission(Round round, SplittableRandom random) throws Exception {
    int limit = random.nextInt(1, 4);
    Lane lane =
        lane(round, random)
            .limit(limit)
            .maxWaiting(Dice.oneOf(random, 0, 2, 1_000))
            .maxWait(Dice.brief(random).multipliedBy(4))
            .build();
    AtomicInteger inside = new AtomicInteger();
    Cast cast = new Cast(round, random);
    cast.add(
        random.nextInt(2, 7),
        own -> {
          for (int i = 0; i < 20; i++) {
            AtomicInteger runs = new AtomicInteger();
            SplittableRandom bodys = own.split();
            Body body =
                () -> {
                  runs.incrementAndGet();
                  try {
                    assertTrue(inside.incrementAndGet() <= limit, "the limit was passed");
                    Dice.dawdle(bodys);
                  } catch (AssertionError e) {
                    Chaos.fail(e);
                  } finally {
                    inside.decrementAndGet();
                  }
                };
            enter(lane, body, runs, own);
            if (own.nextInt(200) == 0) {
              lane.close();
            }
          }
        });
    cast.join();
    assertEquals(0, lane.stats().waiting());
    Rest.close(lane, round.scheduler);
  }

  private static void enter(Lane lane, Body body, AtomicInteger runs, SplittableRandom random)
      throws Exception {
    int way = random.nextInt(6);
    try {
      switch (way) {
        case 0 -> lane.spawn(body).join();
        case 1 -> run(lane, body);
        case 2 -> lane.newExecutor().submit(body).get();
        case 3 -> {
          Thread thread = lane.threadFactory().newThread(body);
          thread.start();
          thread.join();
        }
        case 4 -> Dice.impatiently(random, () -> run(lane, body));
        default -> {
          Goroutine doomed = lane.spawn(body);
          Dice.dawdle(random);
          doomed.cancel();
          doomed.join();
        }
      }
      assertTrue(runs.get() == 1 || (way >= 4 && runs.get() == 0), runs + " runs");
    } catch (RejectedExecutionException | ExecutionException e) {
      assertInstanceOf(RejectedExecutionException.class, e.getCause() == null ? e : e.getCause());
      assertEquals(0, runs.get(), "a refused entry ran");
    }
  }
}
