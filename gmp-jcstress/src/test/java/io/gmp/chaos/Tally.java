package io.gmp.chaos;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.concurrent.atomic.AtomicIntegerArray;

/** Numbered things that must each happen exactly once. */
final class Tally {
  private final AtomicIntegerArray counts;

  Tally(int size) {
    counts = new AtomicIntegerArray(size);
  }

  void mark(int index) {
    assertEquals(1, counts.incrementAndGet(index), "happened twice");
  }

  void assertComplete() {
    for (int i = 0; i < counts.length(); i++) {
      assertEquals(1, counts.get(i), "never happened");
    }
  }
}
