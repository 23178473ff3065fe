package io.gmp.bench.unchanged;

import io.gmp.Go;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;

/** Where a program gets its threads: the only line in which the contenders differ. */
record Threads(ExecutorService executor, ThreadFactory factory) {
  static Threads ofTheJdk() {
    return new Threads(Executors.newVirtualThreadPerTaskExecutor(), Thread.ofVirtual().factory());
  }

  static Threads adopted() {
    Go.adoptVirtualThreads();
    return ofTheJdk();
  }

  static Threads ofTheScheduler() {
    return new Threads(Go.scheduler().newExecutor(), Go.scheduler().threadFactory());
  }
}
