package io.gmp.internal.inspect;

import io.gmp.internal.jdk.LockWait;
import io.gmp.internal.jdk.ThreadInsight;
import io.gmp.internal.sched.Stack;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds threads that wait for each other's JDK locks and monitors. A thread waits for at most one
 * lock, and a lock has at most one owner, so following the owners visits each thread once.
 *
 * <p>Nothing is stopped, so under contention edges that were read at different times can seem to
 * form a cycle. A deadlock stays as it is. So a cycle counts only if its locks all differ, and
 * every edge is found unchanged {@link #CONFIRMATIONS} times running. To deceive that, the threads
 * would have to pass their locks round in step with each of those readings.
 */
public final class LockCycles {
  private static final int CONFIRMATIONS = 8;

  /**
   * One thread of a cycle. It waits for a lock of the next, and the last for one of the first.
   *
   * @param type the class of that lock, as in a {@link Blocker}
   * @param goroutine null unless the thread is one of the scheduler's goroutines
   */
  public record Member(Blocker.Owner thread, String type, @Nullable GoroutineSnapshot goroutine) {}

  private record Edge(Thread waiter, LockWait awaited, Thread owner) {}

  private final List<Stack> stacks;
  private final LockOwners owners;
  private final Set<Thread> visited = Collections.newSetFromMap(new IdentityHashMap<>());

  LockCycles(List<Stack> stacks) {
    this.stacks = stacks;
    owners = new LockOwners(stacks, stacks.stream().filter(LockCycles::mayBeMember));
  }

  /** A quick test, which spares a look at the monitors of most goroutines. */
  private static boolean mayBeMember(Stack stack) {
    if (stack.goroutine() == null || stack.waitCode() != 0) {
      return false;
    }
    Thread thread = stack.thread();
    if (!ThreadInsight.isParked(thread)) {
      return ThreadInsight.stateOf(thread) == Thread.State.BLOCKED;
    }
    LockWait wait = LockWait.of(thread);
    return wait != null && wait.dependsOnOwner();
  }

  /** Returns the cycles that have a goroutine in them. Each begins with its lowest id. */
  List<List<Member>> find() {
    List<List<Member>> cycles = new ArrayList<>();
    Census census = new Census(stacks, owners);
    for (Stack stack : stacks) {
      List<Edge> cycle = mayBeMember(stack) ? cycleFrom(stack.thread()) : List.of();
      if (!cycle.isEmpty() && isDeadlock(cycle)) {
        List<Member> members = new ArrayList<>();
        cycle.forEach(edge -> members.add(memberOf(edge, census)));
        Member first = Collections.min(members, Comparator.comparingLong(LockCycles::rank));
        if (first.goroutine() != null) {
          Collections.rotate(members, -members.indexOf(first));
          cycles.add(List.copyOf(members));
        }
      }
    }
    cycles.sort(Comparator.comparingLong(cycle -> rank(cycle.getFirst())));
    return cycles;
  }

  private static long rank(Member member) {
    GoroutineSnapshot goroutine = member.goroutine();
    return goroutine == null ? Long.MAX_VALUE : goroutine.id();
  }

  /** Returns the cycle that the owners lead to from {@code start}, unless it was found before. */
  private List<Edge> cycleFrom(Thread start) {
    List<Edge> path = new ArrayList<>();
    Thread waiter = start;
    while (visited.add(waiter)) {
      LockWait wait = LockWait.of(waiter);
      Thread owner = wait != null && wait.dependsOnOwner() ? owners.ownerOf(wait) : null;
      if (wait == null || owner == null) {
        return List.of();
      }
      path.add(new Edge(waiter, wait, owner));
      waiter = owner;
    }
    Thread again = waiter;
    return path.stream().dropWhile(edge -> !edge.waiter().equals(again)).toList();
  }

  private static boolean isDeadlock(List<Edge> cycle) {
    Set<Object> locks = Collections.newSetFromMap(new IdentityHashMap<>());
    // The JDK's locks are reentrant, so a thread that seems to wait for itself has just acquired.
    if (cycle.size() < 2 || !cycle.stream().allMatch(edge -> locks.add(edge.awaited().target()))) {
      return false;
    }
    for (int i = 0; i < CONFIRMATIONS; i++) {
      if (!cycle.stream().allMatch(LockCycles::stillHolds)) {
        return false;
      }
    }
    return true;
  }

  @SuppressWarnings("ReferenceEquality")
  private static boolean stillHolds(Edge edge) {
    Object lock = edge.awaited().target();
    LockWait wait = LockWait.of(edge.waiter());
    if (wait == null || wait.target() != lock || !wait.dependsOnOwner()) {
      return false;
    }
    if (wait.kind() == LockWait.Kind.MONITOR_ENTER) {
      return LockWait.monitorsOf(edge.owner()).stream().anyMatch(held -> held == lock);
    }
    return edge.owner().equals(wait.recordedOwner());
  }

  private Member memberOf(Edge edge, Census census) {
    Stack stack = owners.stackOf(edge.waiter());
    return new Member(
        owners.describe(edge.waiter()),
        edge.awaited().type(),
        stack == null ? null : census.snapshot(stack, false));
  }
}
