package io.gmp.bench.parallel;

import java.util.Arrays;

/** How much work each element of a loop is, in rounds of a hash. */
final class Load {
  /** More would make a result array humongous to G1, whose pauses then drown every contender. */
  private static final int TINY_ELEMENTS = 200_000;

  private Load() {}

  static int[] rounds(String shape) {
    int[] rounds = new int[shape.equals("tiny") ? TINY_ELEMENTS : 20_000];
    switch (shape) {
      case "tiny" -> Arrays.fill(rounds, 1);
      case "even" -> Arrays.fill(rounds, 200);
      case "skewed" -> Arrays.setAll(rounds, i -> i >= 12_000 && i < 12_400 ? 9_000 : 20);
      default -> throw new IllegalArgumentException("no such shape: " + shape);
    }
    return rounds;
  }

  static int hash(int rounds) {
    int hash = rounds;
    for (int i = 0; i < rounds; i++) {
      hash = (hash ^ (hash >>> 15)) * 0x2C1B3C6D + 1;
    }
    return hash;
  }
}
