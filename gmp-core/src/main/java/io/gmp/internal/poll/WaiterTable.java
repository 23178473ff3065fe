package io.gmp.internal.poll;

import io.gmp.internal.concurrent.SpinLock;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The thread that waits for each descriptor, in one direction. The JDK lets only one wait at a
 * time. Whoever empties a slot wakes its thread, and no method takes a monitor, so an M may call
 * any.
 */
final class WaiterTable {
  private static final int PAGE_SHIFT = 10;
  private static final int PAGE_SIZE = 1 << PAGE_SHIFT;
  private static final VarHandle SLOT = MethodHandles.arrayElementVarHandle(Thread[].class);

  private final SpinLock growing = new SpinLock();

  /** Replaced by a longer array with the same pages, so a write to a slot is never lost. */
  private volatile @Nullable Thread[][] pages = {};

  void put(int descriptor, Thread waiter) {
    int page = descriptor >> PAGE_SHIFT;
    if (page >= pages.length) {
      growTo(page + 1);
    }
    SLOT.setVolatile(pages[page], descriptor & (PAGE_SIZE - 1), waiter);
  }

  private void growTo(int length) {
    growing.lock();
    try {
      @Nullable Thread[][] old = pages;
      if (length > old.length) {
        @Nullable Thread[][] more = Arrays.copyOf(old, length);
        for (int i = old.length; i < length; i++) {
          more[i] = new Thread[PAGE_SIZE];
        }
        pages = more;
      }
    } finally {
      growing.unlock();
    }
  }

  /** Empties the slot of a descriptor that has been {@link #put}, and returns who was in it. */
  @Nullable Thread take(int descriptor) {
    return (Thread)
        SLOT.getAndSet(
            pages[descriptor >> PAGE_SHIFT], descriptor & (PAGE_SIZE - 1), (Thread) null);
  }

  /** Empties the slot if {@code waiter} is still in it. */
  void remove(int descriptor, Thread waiter) {
    @Nullable Thread[][] current = pages;
    int page = descriptor >> PAGE_SHIFT;
    int slot = descriptor & (PAGE_SIZE - 1);
    if (page < current.length && waiter.equals(current[page][slot])) {
      SLOT.compareAndSet(current[page], slot, waiter, (Thread) null);
    }
  }

  /** Returns one more than the highest descriptor that has a slot. */
  int limit() {
    return pages.length << PAGE_SHIFT;
  }

  boolean isEmpty() {
    for (@Nullable Thread[] page : pages) {
      for (int slot = 0; slot < PAGE_SIZE; slot++) {
        if ((Thread) SLOT.getVolatile(page, slot) != null) {
          return false;
        }
      }
    }
    return true;
  }
}
