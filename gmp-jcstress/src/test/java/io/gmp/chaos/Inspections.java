package io.gmp.chaos;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.chan.Chan;
import io.gmp.diag.Diagnostics;
import io.gmp.diag.GoroutineInfo;
import io.gmp.diag.LeakCheck;
import io.gmp.diag.Profile;
import io.gmp.testing.Await;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;

/** Acts that look into a busy scheduler, which must not notice. */
final class Inspections {
  private static final String LEAKED = "leaked on purpose";

  private Inspections() {}

  private static Cast traffic(Round round, SplittableRandom random) {
    Cast cast = new Cast(round, random);
    cast.add(own -> Channels.crowd(round, own));
    cast.add(own -> Locks.mutex(round, own));
    cast.add(own -> Spawns.tree(round, own));
    return cast;
  }

  static void dumps(Round round, SplittableRandom random) throws Exception {
    Diagnostics diagnostics = Diagnostics.of(round.scheduler);
    Chan<Integer> release = Chan.unbuffered();
    Goroutine landmark = round.scheduler.spawn("landmark", release::receive);
    Await.parked(landmark);
    Cast cast = traffic(round, random);
    for (int i = 0; i < 2; i++) {
      List<Long> ids = diagnostics.goroutines().stream().map(GoroutineInfo::id).toList();
      assertEquals(ids.stream().distinct().toList(), ids);
      assertTrue(ids.contains(landmark.id()));
      assertTrue(diagnostics.dump().contains("landmark"));
      assertFalse(diagnostics.schedDetail().isEmpty());
      Dice.dawdle(random);
    }
    release.close();
    landmark.join();
    cast.join();
  }

  /** The hooks come and go while goroutines pass through them. */
  static void profiles(Round round, SplittableRandom random) throws Exception {
    Diagnostics diagnostics = Diagnostics.of(round.scheduler);
    Cast cast = traffic(round, random);
    for (int i = 0; i < 3; i++) {
      diagnostics.sampleRunnableTime(i == 0);
      try (Profile _ =
          switch (random.nextInt(3)) {
            case 0 -> diagnostics.blockProfile();
            case 1 -> diagnostics.mutexProfile();
            default -> diagnostics.cpuProfile(Duration.ofMillis(1));
          }) {
        Thread.sleep(Dice.brief(random).multipliedBy(4));
      }
    }
    cast.join();
  }

  /** The proof takes the goroutine that leaked, and no other. */
  static void leaks(Round round, SplittableRandom random) throws Exception {
    Diagnostics diagnostics = Diagnostics.of(round.scheduler);
    Cast cast = traffic(round, random);
    long id = round.scheduler.spawn(LEAKED, () -> Chan.unbuffered().receive()).id();
    List<GoroutineInfo> leaks;
    do {
      Thread.sleep(Dice.brief(random));
      leaks = diagnostics.leaks();
      leaks.forEach(leak -> assertEquals(LEAKED, leak.name(), leak::toString));
    } while (leaks.stream().noneMatch(leak -> leak.id() == id));
    cast.join();
  }

  static void leakCheck(Round round, SplittableRandom random) throws Exception {
    try (Scheduler own = Scheduler.builder().maxProcs(Round.chooseProcs(random)).build();
        LeakCheck _ = LeakCheck.start(own, Duration.ofDays(1))) {
      Cast cast = new Cast(round, random);
      cast.add(2, dice -> own.spawn(() -> Dice.dawdle(dice)));
      cast.join();
    }
  }
}
