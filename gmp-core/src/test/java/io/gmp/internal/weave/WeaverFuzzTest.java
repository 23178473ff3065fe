package io.gmp.internal.weave;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class WeaverFuzzTest {
  private static final int SEEDS = Integer.getInteger("fuzz.seeds", 500);

  private final List<String> warnings = new ArrayList<>();
  private final Weaver weaver = new Weaver(PackageFilter.parse(""), warnings::add);

  @Test
  void anyControlFlowKeepsItsResultAndPollsOnEveryCycle() {
    for (int seed = 0; seed < SEEDS; seed++) {
      var maze = new Maze(seed);
      assertDoesNotThrow(() -> check(maze), "seed " + seed);
    }
  }

  private void check(Maze maze) throws ReflectiveOperationException {
    byte[] classFile = weaver.weave("Maze", maze.classFile);
    assertEquals(List.of(), warnings);
    assertNull(weaver.weave("Maze", classFile), "weaving twice");

    Class<?> plain = new Sandbox().define(maze.classFile);
    plain.getConstructor().newInstance();

    var sandbox = new Sandbox();
    Class<?> woven = sandbox.define(classFile);
    Field steps = woven.getField("steps");
    var polledAt = new ArrayList<>(List.of(0));
    sandbox.onPoll = () -> polledAt.add(assertDoesNotThrow(() -> steps.getInt(null)));
    woven.getConstructor().newInstance();
    polledAt.add(Maze.STEPS);

    assertEquals(plain.getField("hash").get(null), woven.getField("hash").get(null));
    for (int i = 1; i < polledAt.size(); i++) {
      assertTrue(polledAt.get(i) - polledAt.get(i - 1) <= maze.rooms, "a cycle without a poll");
    }
  }

  @Test
  void aDamagedClassNeverStopsTheWeaver() {
    int refused = 0;
    for (int seed = 0; seed < SEEDS * 4; seed++) {
      var random = new Random(seed);
      byte[] whole = new Maze(seed).classFile;
      byte[] damaged = Arrays.copyOf(whole, whole.length - random.nextInt(8) / 7);
      for (int i = random.nextInt(4); i >= 0; i--) {
        damaged[random.nextInt(damaged.length)] = (byte) random.nextInt();
      }
      warnings.clear();

      byte[] woven = assertDoesNotThrow(() -> weaver.weave("Maze", damaged), "seed " + seed);
      if (!warnings.isEmpty() && warnings.getLast().startsWith("Maze is not woven: ")) {
        assertNull(woven);
        refused++;
      }
    }
    assertTrue(refused > SEEDS, "only " + refused + " were refused");
  }
}
