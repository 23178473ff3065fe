package com.example.service;

import java.util.concurrent.ExecutionException;
import org.slf4j.MDC;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

@RestController
class Routes {
  private final Jobs jobs;
  private volatile boolean stopLoops;

  Routes(Jobs jobs) {
    this.jobs = jobs;
  }

  @GetMapping("/thread")
  String thread() {
    return Thread.currentThread().toString();
  }

  @GetMapping("/async")
  String async() throws InterruptedException, ExecutionException {
    try (var _ = MDC.putCloseable("user", "guest")) {
      return jobs.describeThread().get();
    }
  }

  @GetMapping("/slow")
  String slow() throws InterruptedException {
    jobs.slowJob();
    jobs.workIntoTheShutdown("slow request", 200);
    return "done";
  }

  /** Computes, and never blocks, until {@link #stop}. */
  @GetMapping("/compute/{id}")
  String compute(@PathVariable("id") int id) {
    Jobs.report("loop " + id);
    while (!stopLoops) {
      Thread.onSpinWait();
    }
    return "stopped";
  }

  @GetMapping("/stop")
  String stop() {
    stopLoops = true;
    return "stopping";
  }
}
