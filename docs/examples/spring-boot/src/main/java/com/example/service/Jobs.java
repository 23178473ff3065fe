package com.example.service;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.slf4j.MDC;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Background work, which says on which thread it ran. */
@Component
class Jobs {
  private final CountDownLatch closing = new CountDownLatch(1);

  @Async
  CompletableFuture<String> describeThread() {
    return CompletableFuture.completedFuture(MDC.get("user") + " on " + Thread.currentThread());
  }

  @Scheduled(fixedRate = 60_000)
  void atAFixedRate() {
    report("fixed rate");
  }

  /** Spring runs this kind on one long-lived thread, not on a new one for each run. */
  @Scheduled(fixedDelay = 60_000)
  void afterAFixedDelay() {
    report("fixed delay");
  }

  /** Ends well after the last request, so that only the wait for tasks can save it. */
  @Async
  void slowJob() throws InterruptedException {
    workIntoTheShutdown("slow job", 1_000);
  }

  void workIntoTheShutdown(String name, long millis) throws InterruptedException {
    report(name + " began");
    closing.await();
    Thread.sleep(millis);
    report(name + " ended");
  }

  @EventListener(ContextClosedEvent.class)
  void shutdownBegan() {
    closing.countDown();
  }

  static void report(String event) {
    System.out.println(event + " on " + Thread.currentThread());
  }
}
