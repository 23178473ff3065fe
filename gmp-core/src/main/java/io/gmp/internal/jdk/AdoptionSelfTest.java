package io.gmp.internal.jdk;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;

/** Transfers one virtual thread by hand, to check what {@link AdoptingPool} assumes. */
final class AdoptionSelfTest {
  /** Runs each task on a new platform thread. */
  static final Executor OWN_THREAD =
      task -> new Thread(null, task, "gmp-self-test", 0, false).start();

  private final List<String> steps = new ArrayList<>();

  private AdoptionSelfTest() {}

  /**
   * Runs the test on a platform thread, which can be a carrier.
   *
   * @throws LinkageError if it fails
   */
  static void check() {
    try {
      CompletableFuture.runAsync(new AdoptionSelfTest()::drive, OWN_THREAD).join();
    } catch (CompletionException e) {
      throw new LinkageError("the self-test failed: " + e.getCause(), e.getCause());
    }
  }

  private void drive() {
    Thread thread = VirtualThreads.create(this::adopt, () -> steps.add("task"), false);
    thread.start();
    VirtualThreads.continuation(thread).run();
    VirtualThreads.continuation(thread).run();
    if (!steps.equals(List.of("starting", "wrapper", "running", "task")) || thread.isAlive()) {
      throw new IllegalStateException("a transferred thread took the steps " + steps);
    }
  }

  @SuppressWarnings("ThreadPriorityCheck") // A yield shows which scheduler the thread has.
  private void adopt(Runnable continuation) {
    Thread thread = ThreadTransfer.threadOf(continuation);
    Runnable task = ThreadTransfer.taskOf(thread);
    steps.add(stateOf(thread));
    ThreadTransfer.transfer(
        thread,
        resubmitted -> steps.add(stateOf(thread)),
        () -> {
          steps.add("wrapper");
          Thread.yield();
          task.run();
        });
  }

  private static String stateOf(Thread thread) {
    return VirtualThreads.isStarting(thread) ? "starting" : "running";
  }
}
