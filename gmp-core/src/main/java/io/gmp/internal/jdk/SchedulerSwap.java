package io.gmp.internal.jdk;

import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.Stream;

/**
 * Replaces the JDK's default scheduler, unless later threads might still get the former one.
 *
 * <p>They could in two ways. A virtual thread passes its scheduler on to those that it creates. And
 * the field is a static final, whose value the JIT builds into the constructor of virtual threads.
 */
final class SchedulerSwap {
  /** HotSpot compiles a method after 200 calls at the soonest. */
  private static final int MAX_EARLIER_THREADS = 190;

  private static final String FIELD = "DEFAULT_SCHEDULER";

  private SchedulerSwap() {}

  /** Does what {@link AdoptingPool#install} says. */
  static void replaceDefault(ForkJoinPool pool) throws ReflectiveOperationException {
    Lookups virtual = Lookups.in("java.lang.VirtualThread");
    MethodHandle setter = virtual.finalSetter(FIELD);
    synchronized (virtual.target()) { // Against other copies of gmp.
      ForkJoinPool former = (ForkJoinPool) virtual.staticValue(FIELD, ForkJoinPool.class);
      if (former.getClass() != ForkJoinPool.class) {
        throw new IllegalStateException(
            "virtual threads have already been adopted, by another copy of gmp: " + former);
      }
      if (hasRunThreads(former)) {
        throw tooLate("the JDK's scheduler has already run some");
      }
      if (Thread.ofVirtual().unstarted(() -> {}).threadId() - platformThreads()
          > MAX_EARLIER_THREADS) {
        throw tooLate("too many threads have been created already");
      }
      set(setter, pool);
      if (!pool.equals(schedulerOfANewThread())) {
        set(setter, former);
        throw tooLate("the JVM has already compiled the code that creates them");
      }
    }
  }

  private static IllegalStateException tooLate(String reason) {
    return new IllegalStateException(
        "too late to adopt virtual threads: "
            + reason
            + ", so later ones might escape. Call Go.adoptVirtualThreads() first in main, or use"
            + " -javaagent:gmp-core.jar=--adopt");
  }

  /** The JDK's pollers do not count, since a goroutine's socket starts them and they start none. */
  private static boolean hasRunThreads(ForkJoinPool jdk) throws ReflectiveOperationException {
    if (jdk.getPoolSize() == 0 && jdk.getStealCount() == 0) {
      return false;
    }
    List<Thread> live = new ArrayList<>();
    collectThreads(Lookups.in("jdk.internal.vm.ThreadContainers").erasedMethod("root"), live);
    live.removeIf(thread -> !thread.isVirtual());
    return live.stream().noneMatch(SchedulerSwap::isPoller)
        || live.stream().anyMatch(t -> !isPoller(t) && jdk.equals(ThreadTransfer.schedulerOf(t)));
  }

  private static boolean isPoller(Thread thread) {
    return thread.getName().startsWith(AdoptingPool.JDK_POLLERS);
  }

  /** Walks the tree of thread containers, as a thread dump does. */
  private static void collectThreads(MethodHandle root, List<Thread> target)
      throws ReflectiveOperationException {
    Lookups container = Lookups.in("jdk.internal.vm.ThreadContainer");
    MethodHandle threads = container.erasedMethod("threads");
    MethodHandle children = container.erasedMethod("children");
    try {
      List<Object> pending = new ArrayList<>(List.of(root.invoke()));
      while (!pending.isEmpty()) {
        Object next = pending.removeLast();
        ((Stream<?>) threads.invoke(next)).forEach(thread -> target.add((Thread) thread));
        ((Stream<?>) children.invoke(next)).forEach(pending::add);
      }
    } catch (Throwable t) {
      throw Lookups.unchecked(t);
    }
  }

  /** Thread ids count all threads, and these are known not to be virtual. */
  private static int platformThreads() {
    return Thread.getAllStackTraces().size();
  }

  /** Asks on a platform thread, since a virtual one would pass on its own. */
  private static Executor schedulerOfANewThread() {
    return CompletableFuture.supplyAsync(
            () -> ThreadTransfer.schedulerOf(Thread.ofVirtual().unstarted(() -> {})),
            AdoptionSelfTest.OWN_THREAD)
        .join();
  }

  private static void set(MethodHandle setter, ForkJoinPool pool) {
    try {
      setter.invoke(pool);
    } catch (Throwable t) {
      throw Lookups.unchecked(t);
    }
  }
}
