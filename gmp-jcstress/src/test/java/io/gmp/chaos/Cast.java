package io.gmp.chaos;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Scheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** The players of one act, each on a kind of thread chosen at random. For one thread's use. */
final class Cast {
  interface Part {
    void play(SplittableRandom random) throws Exception;
  }

  private final Round round;
  private final SplittableRandom random;
  private final List<Body> joins = new ArrayList<>();

  Cast(Round round, SplittableRandom random) {
    this.round = round;
    this.random = random;
  }

  /** Starts a part, most often as a plain goroutine of the round's scheduler. */
  void add(Part part) {
    Body body = rehearse(part);
    Scheduler scheduler = round.scheduler;
    switch (random.nextInt(16)) {
      case 0 -> joins.add(Thread.ofPlatform().start(body)::join);
      case 1 -> joins.add(Thread.ofVirtual().start(body)::join);
      case 2 -> joins.add(Round.LASTING.spawn(body)::join);
      case 3 -> joins.add(scheduler.spawn(round.hasSpareThreads ? locked(body) : body)::join);
      case 4 -> joins.add(scheduler.newExecutor().submit(body)::get);
      case 5 -> {
        Thread thread = scheduler.threadFactory().newThread(body);
        thread.start();
        joins.add(thread::join);
      }
      default -> joins.add(scheduler.spawn(body)::join);
    }
  }

  void add(int count, Part part) {
    for (int i = 0; i < count; i++) {
      add(part);
    }
  }

  /** Starts a part that needs to be a goroutine of the round's scheduler. */
  void addGoroutines(int count, Part part) {
    for (int i = 0; i < count; i++) {
      joins.add(round.scheduler.spawn(rehearse(part))::join);
    }
  }

  private Body rehearse(Part part) {
    SplittableRandom own = random.split();
    return () -> {
      try {
        part.play(own);
      } catch (Throwable failure) {
        Chaos.fail(failure); // At once: the others may be waiting for this part.
      }
    };
  }

  private Body locked(Body body) {
    boolean unlocks = random.nextBoolean();
    return () -> {
      Go.lockOSThread();
      body.execute();
      if (unlocks) {
        Go.unlockOSThread();
      }
    };
  }

  void join() throws Exception {
    for (Body join : joins) {
      join.execute();
    }
    joins.clear();
  }
}
