package io.gmp.internal.sched;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The global queue's main list: a FIFO of goroutines that came linked, or from a full ring in one
 * array. An array goes back to a ring by a copy, which touches none of its goroutines. Only the
 * making of a {@link Spill} allocates. Not thread-safe.
 */
final class MainList {
  /** Goroutines from a ring, and the linked ones that came between them and the next spill. */
  static final class Spill {
    final @Nullable G[] goroutines;
    private final GList behind = new GList();
    private int taken;
    private @Nullable Spill next;

    Spill(int count) {
      goroutines = new G[count];
    }
  }

  /** Those ahead of the oldest spill. */
  private final GList front = new GList();

  private @Nullable Spill oldest;
  private @Nullable Spill newest;
  private int size;

  int size() {
    return size;
  }

  private GList back() {
    return newest == null ? front : newest.behind;
  }

  void add(G g) {
    back().add(g);
    size++;
  }

  /** Appends a spill whose array is full. */
  void add(Spill spill) {
    if (newest == null) {
      oldest = spill;
    } else {
      newest.next = spill;
    }
    newest = spill;
    size += spill.goroutines.length;
  }

  /** Moves all of {@code other} to the back. */
  void takeAll(GList other) {
    size += other.size();
    back().takeAll(other);
  }

  /** Puts {@code count} linked goroutines at the front. */
  void addChainFirst(G first, G last, int count) {
    front.addChainFirst(first, last, count);
    size += count;
  }

  @Nullable G poll() {
    if (size == 0) {
      return null;
    }
    size--;
    return front.size() != 0 ? front.poll() : pollSpill(requireNonNull(oldest));
  }

  private G pollSpill(Spill spill) {
    G g = requireNonNull(spill.goroutines[spill.taken]);
    consume(spill, 1);
    return g;
  }

  /** Moves the first {@code count} goroutines to a ring that has room for them. */
  void moveTo(RunQueue ring, int count) {
    size -= count;
    for (int left = count; left > 0; ) {
      int moved = Math.min(left, front.size());
      if (moved != 0) {
        front.moveTo(ring, moved);
      } else {
        Spill spill = requireNonNull(oldest);
        moved = Math.min(left, spill.goroutines.length - spill.taken);
        ring.addAll(spill.goroutines, spill.taken, moved);
        consume(spill, moved);
      }
      left -= moved;
    }
  }

  /** Forgets the next goroutines of the oldest spill, and the spill itself after its last. */
  private void consume(Spill spill, int count) {
    int from = spill.taken;
    spill.taken = from + count;
    if (spill.taken < spill.goroutines.length) {
      Arrays.fill(spill.goroutines, from, spill.taken, null);
      return;
    }
    front.takeAll(spill.behind);
    oldest = spill.next;
    spill.next = null; // A dead spill in the old generation would keep all later ones alive.
    if (oldest == null) {
      newest = null;
    }
  }

  /** Removes the first goroutine that is locked to its thread, if there is one. */
  @Nullable G pollThreadLocked() {
    for (Spill spill = oldest; spill != null; spill = oldest) {
      int count = spill.goroutines.length - spill.taken;
      for (int i = 0; i < count; i++) {
        front.add(requireNonNull(spill.goroutines[spill.taken + i]));
      }
      consume(spill, count);
    }
    G g = front.pollThreadLocked();
    size = front.size();
    return g;
  }

  void copyTo(List<G> target) {
    front.copyTo(target);
    for (Spill spill = oldest; spill != null; spill = spill.next) {
      for (int i = spill.taken; i < spill.goroutines.length; i++) {
        target.add(requireNonNull(spill.goroutines[i]));
      }
      spill.behind.copyTo(target);
    }
  }
}
