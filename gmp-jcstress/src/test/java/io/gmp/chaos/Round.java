package io.gmp.chaos;

import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Scheduler;
import io.gmp.Schedulers;
import io.gmp.internal.sched.Config;
import io.gmp.internal.sched.Rest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/**
 * A scheduler and some acts, all chosen by one seed. Every act ends by itself, and most rounds have
 * only a few: on a scheduler that is always busy, the next wake-up would make up for a lost one.
 */
final class Round {
  /** Never closed, so that what a scheduler leaks while it lives adds up. */
  static final Scheduler LASTING = Go.scheduler();

  private static final List<Act> ACTS =
      Stream.of(Act.values())
          .filter(act -> act.name().contains(System.getProperty("chaos.acts", "")))
          .toList();

  final Scheduler scheduler;

  /** Whether a goroutine may hold its thread while it waits for another. */
  final boolean hasSpareThreads;

  /** Whether a goroutine may loop over a safe point while it waits for another. */
  final boolean preempts;

  /** Whether it may do so without the safe point. */
  final boolean overruns;

  /** Whether one goroutine at a time may. */
  final boolean overrunsOneAtATime;

  private final long seed;
  private final SplittableRandom random;
  private final Config config;
  private final List<Act> acts = new ArrayList<>();

  Round(long seed) {
    this.seed = seed;
    random = new SplittableRandom(seed);
    Jitter.chooseSites(random.split());
    scheduler = chooseScheduler(random);
    config = Schedulers.engine(scheduler).config();
    hasSpareThreads = config.maxThreads() == Config.DEFAULTS.maxThreads();
    preempts = config.timeSliceNanos() != 0;
    overruns = preempts && hasSpareThreads && config.maxOverrun() == Config.DEFAULTS.maxOverrun();
    overrunsOneAtATime = preempts && hasSpareThreads && config.maxOverrun() > 0;
    int count = random.nextInt(25) == 0 ? ACTS.size() : Dice.oneOf(random, 1, 1, 1, 2, 2, 4);
    for (int i = 0; i < count; i++) {
      acts.add(ACTS.get(random.nextInt(ACTS.size())));
    }
  }

  static int chooseProcs(SplittableRandom random) {
    return Dice.oneOf(random, 1, 1, 2, 2, 2, 3, 4, 8, 16, 64);
  }

  private static Scheduler chooseScheduler(SplittableRandom random) {
    int procs = chooseProcs(random);
    return switch (random.nextInt(8)) {
      case 0, 1 -> {
        LASTING.maxProcs(procs);
        yield LASTING;
      }
      case 2 -> Schedulers.shortLived(procs);
      default ->
          Scheduler.builder()
              .maxProcs(procs)
              .timeSlice(Duration.ofMillis(Dice.oneOf(random, 0, 1, 1, 1, 10)))
              .maxOverrun(random.nextInt(4) == 0 ? random.nextInt(3) : Config.DEFAULTS.maxOverrun())
              .maxThreads(
                  random.nextInt(5) == 0 ? random.nextInt(1, 5) : Config.DEFAULTS.maxThreads())
              .freshThreads(random.nextInt(8) == 0)
              .build();
    };
  }

  void play() throws Exception {
    Cast cast = new Cast(this, random);
    for (Act act : acts) {
      cast.add(own -> act.script.play(this, own));
    }
    cast.join();
    if (random.nextBoolean()) {
      Rest.await(scheduler);
    }
    if (!scheduler.equals(LASTING)) {
      assertTrue(scheduler.close(Duration.ofDays(1)));
    }
    Rest.await(LASTING);
  }

  @Override
  public String toString() {
    return "seed " + seed + ": " + acts + " on " + config;
  }
}
