package io.gmp.internal.executor;

import io.gmp.internal.concurrent.SpinLock;
import io.gmp.internal.jdk.VirtualThreads;
import io.gmp.internal.sched.G;
import io.gmp.internal.wait.Gate;
import io.gmp.internal.wait.WaitReason;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The live goroutines of one executor, kept without a counter or a lock that they all share.
 *
 * <p>A submitter writes its goroutine in the next slot of its stripe, under that stripe's lock. The
 * goroutine clears the slot when it finishes, with no lock, and later submitters drop the pages
 * that have emptied. Once closed, the set only shrinks, and somebody has to notice its end:
 *
 * <pre>
 * a finisher ({@link #leave})         {@link #close}
 * 1. mark the G dead, atomically   1. set closed, volatile write
 * 2. read closed                   2. read each slot and its G
 * 3. closed: look as close does    3. none is live: open the gate
 * </pre>
 */
public final class LiveTasks {
  /** Stands for the page of a member that is not listed. */
  public static final G[] NO_PAGE = {};

  private static final int PAGE_SIZE = 32;
  private static final int MAX_STRIPES = 64;
  private static final VarHandle SLOT = MethodHandles.arrayElementVarHandle(G[].class);

  /**
   * A goroutine that can be listed. It remembers its slot, and passes it to {@link
   * LiveTasks#leave}.
   */
  public interface Member {
    void setSlot(@Nullable G[] page, int index);

    void leave();
  }

  final Gate ended = new Gate();

  private final Stripe[] stripes;
  private volatile boolean closed;

  /** The stripes below this one are empty for good. A stale value only costs time. */
  private volatile int firstBusy;

  public LiveTasks(int procs) {
    stripes = new Stripe[Math.min(Integer.highestOneBit(2 * procs), MAX_STRIPES)];
    for (int i = 0; i < stripes.length; i++) {
      stripes[i] = new Stripe();
    }
  }

  /** Lists a goroutine before it is spawned; returns false, with no effect, once closed. */
  public <M extends G & Member> boolean add(M member) {
    int carrier = (int) VirtualThreads.currentCarrier().threadId();
    Stripe stripe = stripes[carrier & (stripes.length - 1)];
    stripe.lock();
    try {
      if (closed) { // A check for termination takes this lock after the close.
        return false;
      }
      stripe.add(member);
      return true;
    } finally {
      stripe.unlock();
    }
  }

  /** Removes a goroutine that is dead. Never blocks, so runtime code may call it. */
  public void leave(@Nullable G[] page, int index) {
    SLOT.setRelease(page, index, (G) null);
    hasEnded();
  }

  /** Removes a goroutine that could not be spawned, and so will never be marked dead. */
  public void withdraw(Member member) {
    member.leave();
    VarHandle.fullFence(); // Replaces the fence that marking it dead would give.
    hasEnded();
  }

  public void close() {
    closed = true;
    hasEnded();
  }

  public boolean isClosed() {
    return closed;
  }

  /** Returns whether the set is closed and empty, and if so releases those who wait for that. */
  public boolean hasEnded() {
    return closed && (ended.isOpen() || endIfEmpty());
  }

  private boolean endIfEmpty() {
    for (int i = firstBusy; i < stripes.length; i++) {
      if (!stripes[i].dropUntilLive()) {
        return false;
      }
      firstBusy = i + 1;
    }
    ended.open();
    return true;
  }

  /** Waits until {@link #hasEnded}; returns false if the deadline came first. */
  public boolean awaitEnd(long deadline) throws InterruptedException {
    return hasEnded() || ended.await(WaitReason.SHUTDOWN, deadline);
  }

  public List<G> snapshot() {
    List<G> live = new ArrayList<>();
    for (Stripe stripe : stripes) {
      stripe.copyTo(live);
    }
    return live;
  }

  private static @Nullable G liveAt(@Nullable G[] page, int index) {
    G g = (G) SLOT.getVolatile(page, index);
    return g == null || g.isDead() ? null : g;
  }

  private static boolean isEmpty(@Nullable G[] page) {
    for (int i = page.length - 1; i >= 0; i--) {
      if (liveAt(page, i) != null) {
        return false;
      }
    }
    return true;
  }

  private static final class Stripe extends SpinLock {
    private final ArrayDeque<@Nullable G[]> pages = new ArrayDeque<>(2);
    private @Nullable G[] current = NO_PAGE;
    private int used;

    <M extends G & Member> void add(M member) {
      if (used == current.length) {
        turnPage();
      }
      current[used] = member;
      member.setSlot(current, used++);
    }

    /** Inspects two old pages for each new one, so the empty ones cannot pile up. */
    private void turnPage() {
      for (int i = Math.min(pages.size(), 2); i > 0; i--) {
        @Nullable G[] page = pages.removeFirst();
        if (!isEmpty(page)) {
          pages.addLast(page);
        }
      }
      @Nullable G[] page = new G[PAGE_SIZE];
      pages.addLast(page);
      current = page;
      used = 0;
    }

    /** After the close. Returns whether no page is left. */
    boolean dropUntilLive() {
      lock();
      try {
        while (!pages.isEmpty() && isEmpty(pages.getFirst())) {
          pages.removeFirst();
        }
        return pages.isEmpty();
      } finally {
        unlock();
      }
    }

    void copyTo(List<G> target) {
      lock();
      try {
        for (@Nullable G[] page : pages) {
          for (int i = 0; i < page.length; i++) {
            G g = liveAt(page, i);
            if (g != null) {
              target.add(g);
            }
          }
        }
      } finally {
        unlock();
      }
    }
  }
}
