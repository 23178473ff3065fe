package io.gmp.internal.inspect;

import io.gmp.internal.jdk.LockWait;
import io.gmp.internal.jdk.ThreadInsight;
import io.gmp.internal.sched.G;
import io.gmp.internal.sched.M;
import io.gmp.internal.sched.Stack;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds who holds the locks that one census meets. A monitor does not name its owner, so threads
 * are searched for it, each at most once however many monitors are asked for.
 */
final class LockOwners {
  private final List<Stack> stacks;
  private final Stream<Thread> suspects;
  private @Nullable Iterator<Thread> unsearched;
  private final IdentityHashMap<Object, Thread> ofMonitors = new IdentityHashMap<>();

  /** So that all who wait for one lock name the same owner, and are grouped together. */
  private final IdentityHashMap<Object, Thread> ofLocks = new IdentityHashMap<>();

  private final IdentityHashMap<Thread, Stack> byThread = new IdentityHashMap<>();

  /** Monitors are looked for in the platform threads, and then in those of {@code suspects}. */
  LockOwners(List<Stack> stacks, Stream<Stack> suspects) {
    this.stacks = stacks;
    this.suspects = suspects.map(Stack::thread);
  }

  /** Returns what {@code waiter} waits for in the JDK, if anything. */
  @Nullable Blocker blockerOf(Thread waiter) {
    LockWait wait = LockWait.of(waiter);
    if (wait == null) {
      return null;
    }
    Thread owner = ownerOf(wait);
    return new Blocker(wait.type(), owner == null || owner.equals(waiter) ? null : describe(owner));
  }

  /** Returns a thread that has held the target of {@code wait} at some time during this census. */
  @Nullable Thread ownerOf(LockWait wait) {
    if (wait.kind() == LockWait.Kind.MONITOR_ENTER) {
      return ownerOfMonitor(wait.target());
    }
    Thread now = wait.recordedOwner();
    Thread first =
        now == null ? ofLocks.get(wait.target()) : ofLocks.putIfAbsent(wait.target(), now);
    return first != null ? first : now;
  }

  private @Nullable Thread ownerOfMonitor(Object monitor) {
    if (Thread.holdsLock(monitor)) {
      return Thread.currentThread();
    }
    if (unsearched == null) {
      Stream<Thread> plain =
          ThreadInsight.platformThreads().stream().filter(t -> !(t instanceof M));
      unsearched = Stream.concat(plain, suspects).iterator();
    }
    while (!ofMonitors.containsKey(monitor) && unsearched.hasNext()) {
      Thread thread = unsearched.next();
      LockWait.monitorsOf(thread).forEach(held -> ofMonitors.put(held, thread));
    }
    return ofMonitors.get(monitor);
  }

  /** Returns the engine's stack that is {@code thread}, if there is one. */
  @Nullable Stack stackOf(Thread thread) {
    if (byThread.isEmpty()) {
      stacks.forEach(stack -> byThread.put(stack.thread(), stack));
    }
    return byThread.get(thread);
  }

  Blocker.Owner describe(Thread owner) {
    Stack stack = owner.isVirtual() ? stackOf(owner) : null;
    G g = stack == null ? null : stack.goroutine();
    boolean ended = stack == null ? !owner.isAlive() : g == null;
    return new Blocker.Owner(g == null ? 0 : g.id(), owner.threadId(), owner.getName(), ended);
  }
}
