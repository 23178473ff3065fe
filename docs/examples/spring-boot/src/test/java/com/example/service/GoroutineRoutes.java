package com.example.service;

import io.gmp.Goroutine;
import io.gmp.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.springframework.util.CollectionUtils;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Routes that tests add to a copy of the service, to use gmp-core from inside it. */
@RestController
class GoroutineRoutes {
  /** Far more than two Ps keep stacks for, so the rest go to the scheduler's JCTools queue. */
  private static final int BURST = 500;

  private final Scheduler scheduler = Scheduler.builder().maxProcs(2).build();

  @GetMapping("/burst")
  String burst() throws InterruptedException {
    var allStarted = new CountDownLatch(BURST);
    var goroutines = new ArrayList<Goroutine>();
    for (int i = 0; i < BURST; i++) {
      goroutines.add(
          scheduler.spawn(
              () -> {
                allStarted.countDown();
                allStarted.await();
              }));
    }
    for (Goroutine goroutine : goroutines) {
      goroutine.join();
    }
    return "joined";
  }

  @GetMapping("/loop/application")
  String loopInTheApplication() throws InterruptedException {
    return outcomeOf(
        stop -> {
          while (!stop.get()) {
            Thread.onSpinWait();
          }
        });
  }

  /** The loop is in spring-core's nested jar, and calls only the JDK, which is never woven. */
  @GetMapping("/loop/library")
  String loopInALibrary() throws InterruptedException {
    return outcomeOf(stop -> CollectionUtils.contains(Stream.generate(stop::get).iterator(), true));
  }

  /** With one P and no overrun, a second goroutine runs only if the loop is preempted. */
  private static String outcomeOf(Consumer<AtomicBoolean> loop) throws InterruptedException {
    loop.accept(new AtomicBoolean(true)); // A goroutine could lose its P while it loads classes.
    var started = new CountDownLatch(1);
    var stop = new AtomicBoolean();
    try (var oneP = Scheduler.builder().maxProcs(1).maxOverrun(0).build()) {
      Goroutine hog =
          oneP.spawn(
              () -> {
                started.countDown();
                loop.accept(stop);
              });
      started.await();
      oneP.spawn(() -> stop.set(true));
      boolean stopped = hog.join(Duration.ofSeconds(30));
      stop.set(true);
      return stopped ? "preempted" : "never preempted";
    }
  }
}
