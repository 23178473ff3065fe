package io.gmp.internal.sched;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.concurrent.Fields;
import io.gmp.internal.concurrent.Padded;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A P's run queue: a ring with one producer and many consumers, and the runnext slot.
 *
 * <p>Only the owner writes slots and {@link #tail}. Owner and thieves take by reading slots first
 * and then moving {@link #head} with a CAS; a slot read that was overtaken is discarded when the
 * CAS fails. Both indices only grow, and may wrap around {@code int}.
 *
 * <p>Every method that adds work includes a full fence, which is the producer's half of the
 * protocol in {@link Idle}.
 */
public final class RunQueue extends Padded {
  static final int CAPACITY = 256;

  private static final VarHandle HEAD = Fields.handle(MethodHandles.lookup(), "head", int.class);
  private static final VarHandle TAIL = Fields.handle(MethodHandles.lookup(), "tail", int.class);
  private static final VarHandle MOVING =
      Fields.handle(MethodHandles.lookup(), "moving", boolean.class);
  private static final VarHandle NEXT = Fields.handle(MethodHandles.lookup(), "next", G.class);

  private final @Nullable G[] slots;

  /** The queue of the lane that the P serves. Owner only. */
  private GlobalQueue overflow;

  private volatile int head;
  private volatile int tail;

  /** Runnext. Only the owner fills it. */
  private volatile @Nullable G next;

  /** Set while a goroutine moves from runnext to the ring, and so may be in neither. */
  @SuppressWarnings("UnusedVariable") // Read through MOVING.
  private boolean moving;

  /** Owner only. Slots below this index hold no stale reference. */
  private int swept;

  /** The capacity is a power of two; tests of the protocol shrink it and start near the wrap. */
  RunQueue(GlobalQueue overflow, int capacity, int firstIndex) {
    this.overflow = overflow;
    slots = new G[capacity];
    head = firstIndex;
    tail = firstIndex;
    swept = firstIndex;
  }

  /**
   * Takes a scratch queue through its operations. The JVM allocates when it first links each atomic
   * one, and running out of memory there would lose a goroutine that is between two places.
   */
  public static void preload() {
    RunQueue queue = new RunQueue(new GlobalQueue(1), 2, 0);
    for (int i = 0; i < 4; i++) {
      queue.addNext(new Placeholder());
    }
    queue.spillAll();
  }

  /** Owner only. Returns a new queue that holds all that this one did. */
  RunQueue moveToNewQueue() {
    RunQueue fresh = new RunQueue(overflow, slots.length, 0);
    for (G g = poll(); g != null; g = poll()) {
      fresh.add(g);
    }
    G first = pollNext();
    if (first != null) {
      fresh.addNext(first);
    }
    return fresh;
  }

  /** Owner only. Puts {@code g} in runnext; returns whether that pushed another to the ring. */
  boolean addNext(G g) {
    moving = true; // Published by the exchange, so that the append needs no second fence.
    G displaced = (G) NEXT.getAndSet(this, g);
    try {
      if (displaced != null) {
        append(displaced);
      }
    } finally {
      MOVING.setRelease(this, false);
    }
    return displaced != null;
  }

  /** Owner only. Appends to the ring, or moves half of a full one to the global queue. */
  void add(G g) {
    append(g);
    VarHandle.fullFence();
  }

  private void append(G g) {
    @Nullable G[] ring = slots;
    int t = tail;
    for (int h = head; t - h == ring.length; h = head) {
      if (spillHalf(h, g)) {
        return;
      }
    }
    ring[t & (ring.length - 1)] = g;
    TAIL.setRelease(this, t + 1);
  }

  private boolean spillHalf(int h, G last) {
    int half = slots.length / 2;
    MainList.Spill spill;
    try {
      spill = new MainList.Spill(half + 1);
    } catch (OutOfMemoryError e) {
      spillOneByOne(half); // A wake-up must not fail.
      return false;
    }
    if (!HEAD.compareAndSet(this, h, h + half)) {
      return false;
    }
    int from = h & (slots.length - 1);
    int untilEnd = Math.min(half, slots.length - from);
    System.arraycopy(slots, from, spill.goroutines, 0, untilEnd);
    System.arraycopy(slots, 0, spill.goroutines, untilEnd, half - untilEnd);
    Arrays.fill(slots, from, from + untilEnd, null);
    Arrays.fill(slots, 0, half - untilEnd, null);
    spill.goroutines[half] = last;
    overflow.add(spill);
    return true;
  }

  /** Moves up to {@code count} from the ring to the global queue, and needs no memory for that. */
  private void spillOneByOne(int count) {
    for (int i = 0; i < count; i++) {
      G g = poll();
      if (g == null) {
        return;
      }
      overflow.add(g);
    }
  }

  /** Owner only. Empties a slot whose index the owner has taken by moving the head. */
  private G claim(int index) {
    @Nullable G[] ring = slots;
    int slot = index & (ring.length - 1);
    G g = requireNonNull(ring[slot]);
    ring[slot] = null;
    return g;
  }

  /** Owner only. Appends {@code count} linked goroutines, which must fit; returns the next one. */
  @Nullable G addChain(G first, int count) {
    @Nullable G[] ring = slots;
    int t = tail;
    G rest = first;
    for (int i = 0; i < count; i++) {
      G g = requireNonNull(rest);
      rest = g.link;
      g.link = null;
      ring[(t + i) & (ring.length - 1)] = g;
    }
    tail = t + count;
    return rest;
  }

  /** Owner only. Appends {@code count} goroutines of an array, which must fit. */
  void addAll(@Nullable G[] source, int from, int count) {
    int t = tail;
    int to = t & (slots.length - 1);
    int untilEnd = Math.min(count, slots.length - to);
    System.arraycopy(source, from, slots, to, untilEnd);
    System.arraycopy(source, from + untilEnd, slots, 0, count - untilEnd);
    tail = t + count;
  }

  /** Takes runnext. The owner and thieves may both call this. */
  @Nullable G pollNext() {
    return next == null ? null : (G) NEXT.getAndSet(this, (G) null);
  }

  /** Any thread. Takes runnext if that has run before, and is not locked to its thread. */
  @Nullable G pollNextIfStarted() {
    G g = next;
    Stack stack = g == null ? null : g.stack;
    return stack != null && stack.lock == null && NEXT.compareAndSet(this, g, (G) null) ? g : null;
  }

  /** Owner only. Returns the oldest goroutine in the ring, which a thief may be taking. */
  @Nullable G peek() {
    int h = head;
    return h == tail ? null : slots[h & (slots.length - 1)];
  }

  /** Owner only. Takes the oldest goroutine in the ring. */
  @Nullable G poll() {
    int t = tail;
    for (int h = head; h != t; h = head) {
      if (HEAD.compareAndSet(this, h, h + 1)) {
        return claim(h);
      }
    }
    if (swept != t) {
      sweep();
    }
    return null;
  }

  /**
   * Owner only. Clears the slots of what thieves took, which would otherwise stay reachable. A
   * thief cannot clear them, because the owner may already be reusing the slot.
   */
  void sweep() {
    int h = head;
    int free = slots.length - (tail - h);
    for (int i = h - Math.min(h - swept & Integer.MAX_VALUE, free); i != h; i++) {
      slots[i & (slots.length - 1)] = null;
    }
    swept = h;
  }

  /**
   * Owner only, with an empty ring. Takes the older half of the victim's ring, returns the last of
   * them and queues the others.
   */
  @Nullable G stealHalf(RunQueue victim) {
    int mask = slots.length - 1;
    int t = tail;
    while (true) {
      int from = victim.head;
      int size = victim.tail - from;
      int count = size - size / 2;
      if (count == 0) {
        return null;
      }
      if (size > slots.length) {
        continue; // The two indices were read too far apart.
      }
      for (int i = 0; i < count; i++) {
        slots[(t + i) & mask] = victim.slots[(from + i) & mask];
      }
      if (HEAD.compareAndSet(victim, from, from + count)) {
        G last = claim(t + count - 1);
        tail = t + count - 1;
        return last;
      }
      for (int i = 0; i < count; i++) {
        slots[(t + i) & mask] = null;
      }
    }
  }

  /** Owner only. Moves everything to the global queue, runnext first, and sweeps. */
  void spillAll() {
    G first = pollNext();
    if (first != null) {
      overflow.add(first);
    }
    spillOneByOne(Integer.MAX_VALUE);
  }

  /** Owner only. */
  void overflowTo(GlobalQueue queue) {
    overflow = queue;
  }

  /**
   * Owner only. Moves the ring to the front of {@code queue}, in order, since its goroutines have
   * waited longest. Runnext goes to the back, so that a chain does not keep the others waiting.
   */
  void giveBackTo(GlobalQueue queue) {
    G chained = pollNext();
    G first = poll();
    if (first != null) {
      G last = first;
      int count = 1;
      for (G g = poll(); g != null; g = poll()) {
        last.link = g;
        last = g;
        count++;
      }
      queue.addChainFirst(first, last, count);
    }
    if (chained != null) {
      queue.add(chained);
    }
  }

  /** Any thread, racily: what it lists may have left, and a goroutine that moves may be missed. */
  public void copyTo(List<G> target) {
    G first = next;
    if (first != null) {
      target.add(first);
    }
    int t = tail;
    for (int back = Math.min(t - head, slots.length); back > 0; back--) {
      G g = slots[(t - back) & (slots.length - 1)];
      if (g != null) {
        target.add(g);
      }
    }
  }

  public boolean hasNext() {
    return next != null;
  }

  /** Returns about how many goroutines are in the ring. */
  public int size() {
    int h = head;
    return Math.min(tail - h, slots.length);
  }

  /** Returns whether ring and runnext were both empty at one instant. */
  public boolean isEmpty() {
    while (true) {
      int h = head;
      int t = tail;
      boolean hasNext = next != null || (boolean) MOVING.getAcquire(this);
      // Otherwise runnext may have moved to the ring, and its successor left, between the reads.
      if (t == tail) {
        return h == t && !hasNext;
      }
    }
  }

  /** A goroutine that is never run. */
  private static final class Placeholder extends G {
    @Override
    protected void execute() {}

    @Override
    protected void failed(Throwable failure) {}
  }
}
