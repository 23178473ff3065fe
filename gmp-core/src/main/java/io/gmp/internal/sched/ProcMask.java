package io.gmp.internal.sched;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * A bit for each P, by id; Go's pMask. It lets a scan pass over a P without touching that P's
 * memory. Every access is volatile.
 */
final class ProcMask {
  private static final VarHandle WORD = MethodHandles.arrayElementVarHandle(long[].class);

  private final long[] words = new long[Config.MAX_PROCS / Long.SIZE];

  boolean contains(int id) {
    return ((long) WORD.getVolatile(words, id / Long.SIZE) & 1L << id) != 0;
  }

  void set(int id, boolean value) {
    if (value) {
      WORD.getAndBitwiseOr(words, id / Long.SIZE, 1L << id);
    } else {
      WORD.getAndBitwiseAnd(words, id / Long.SIZE, ~(1L << id));
    }
  }
}
