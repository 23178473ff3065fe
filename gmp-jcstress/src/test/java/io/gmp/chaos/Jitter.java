package io.gmp.chaos;

import io.gmp.internal.jdk.VirtualThreads;
import io.gmp.testing.Libc;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/**
 * Holds threads up at the sites that {@link Rewriter} marked. Each round picks a few sites and
 * gives each a budget of time, so a rare path gets as much attention as a hot one.
 *
 * <p>A delay must look like the OS taking the CPU away: it never unmounts, and leaves the park
 * permit and the interrupt flag alone. The state is plain, since a fence here could hide a race.
 */
public final class Jitter {
  static final String SITE_LIST = "chaos-sites.txt";

  private static final int BUDGET_MICROS = 4_000;
  private static final int LONGEST_SPIN_MICROS = 30;
  private static final List<String> SITES = readSites();

  /** For each site, it delays one visit in this many; zero for none. */
  private static final int[] ODDS = new int[SITES.size()];

  private static final int[] MICROS_LEFT = new int[SITES.size()];
  private static final boolean[] DELAYED = new boolean[SITES.size()];
  private static final boolean[] EVER_DELAYED = new boolean[SITES.size()];

  private Jitter() {}

  private static List<String> readSites() {
    try (InputStream list = ClassLoader.getSystemResourceAsStream(SITE_LIST)) {
      return list == null
          ? List.of()
          : new String(list.readAllBytes(), StandardCharsets.UTF_8).lines().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static void chooseSites(SplittableRandom random) {
    Libc.sleepMicros(1); // Links the call here, rather than under one of the runtime's locks.
    int percent = Dice.oneOf(random, 0, 1, 3, 3, 10);
    Arrays.fill(DELAYED, false);
    Arrays.fill(MICROS_LEFT, BUDGET_MICROS);
    Arrays.setAll(ODDS, _ -> random.nextInt(100) < percent ? Dice.oneOf(random, 1, 2, 8, 64) : 0);
  }

  /** Called by the rewritten classes. */
  public static void at(int site) {
    int odds = ODDS[site];
    if (odds != 0 && ThreadLocalRandom.current().nextInt(odds) == 0) {
      delay(site);
    }
  }

  private static void delay(int site) {
    int micros = 1 << ThreadLocalRandom.current().nextInt(13);
    DELAYED[site] = true;
    EVER_DELAYED[site] = true;
    MICROS_LEFT[site] -= micros;
    if (MICROS_LEFT[site] <= 0) {
      ODDS[site] = 0;
    }
    if (micros == 1) {
      VirtualThreads.yieldOsThread();
    } else if (micros <= LONGEST_SPIN_MICROS) {
      Dice.compute(micros * 1_000L);
    } else {
      Libc.sleepMicros(micros);
    }
  }

  static List<String> delayedThisRound() {
    return marked(DELAYED);
  }

  static String coverage() {
    return marked(EVER_DELAYED).size() + "/" + SITES.size();
  }

  private static List<String> marked(boolean[] marks) {
    return IntStream.range(0, marks.length).filter(i -> marks[i]).mapToObj(SITES::get).toList();
  }
}
