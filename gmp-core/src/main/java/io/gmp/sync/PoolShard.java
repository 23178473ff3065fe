package io.gmp.sync;

import io.gmp.internal.concurrent.SpinLock;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One P's part of a {@link Pool}. It is a stack, so the objects below the lowest size since the
 * last sweep are exactly those that nobody has needed. They play the part of Go's victim cache.
 */
sealed class PoolShard<T> extends SpinLock {
  private static final int MIN_CAPACITY = 32;
  private static final Object[] NONE = {};

  // Under the lock. poll also reads the size without it.
  private @Nullable Object[] objects = NONE;
  private int size;
  private int lowestSize;

  /** Ends with a cache line of nothing, since the shards of a pool lie side by side. */
  @SuppressWarnings("unused")
  private static final class Padded<T> extends PoolShard<T> {
    private long pad0;
    private long pad1;
    private long pad2;
    private long pad3;
    private long pad4;
    private long pad5;
    private long pad6;
    private long pad7;
  }

  private PoolShard() {}

  static <T> PoolShard<T> create() {
    return new Padded<>();
  }

  /** Takes the newest object. Finding none writes nothing, so other Ps can look cheaply. */
  @SuppressWarnings("unchecked") // Only push stores.
  final @Nullable T poll() {
    if (size == 0) {
      return null;
    }
    lock();
    try {
      if (size == 0) {
        return null;
      }
      size--;
      lowestSize = Math.min(lowestSize, size);
      T newest = (T) objects[size];
      objects[size] = null;
      return newest;
    } finally {
      unlock();
    }
  }

  /** Keeps the object, unless there is no memory for that. */
  final void push(T object) {
    lock();
    try {
      if (size == objects.length) {
        objects = Arrays.copyOf(objects, Math.max(MIN_CAPACITY, 2 * size));
      }
      objects[size++] = object;
    } catch (OutOfMemoryError noRoom) {
      // A pool may drop any object.
    } finally {
      unlock();
    }
  }

  /** Drops what has not been taken since the last call, and returns whether anything is left. */
  final boolean dropUnused() {
    lock();
    try {
      if (lowestSize > 0) {
        int left = size - lowestSize;
        System.arraycopy(objects, lowestSize, objects, 0, left);
        Arrays.fill(objects, left, size, null);
        size = left;
      }
      if (size == 0) {
        objects = NONE;
      }
      lowestSize = size;
      return size > 0;
    } finally {
      unlock();
    }
  }
}
