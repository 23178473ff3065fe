package io.gmp.bench.sim;

import static io.gmp.bench.sim.Bug.expect;
import static io.gmp.bench.sim.Bug.locked;
import static io.gmp.bench.sim.Bug.together;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.chan.Chan;
import io.gmp.chan.Received;
import io.gmp.chan.Select;
import io.gmp.sync.Mutex;
import io.gmp.sync.Once;
import io.gmp.sync.WaitGroup;
import java.util.ArrayDeque;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.Condition;

/** Bugs that give a wrong result or a panic. */
final class RacingBugs {
  private RacingBugs() {}

  /** Both stoppers find the channel open. */
  static void doubleClose(boolean fixed) throws Exception {
    var stop = Chan.<String>unbuffered();
    var once = new Once();
    Body closeIfOpen =
        () -> {
          if (stop.tryReceive() instanceof Received.Empty) {
            stop.close();
          }
        };
    Body stopper = fixed ? () -> once.run(stop::close) : closeIfOpen;
    together(stopper, stopper);
  }

  /** The flag is read in one critical section, and the send is in another. */
  static void sendOnClosed(boolean fixed) throws Exception {
    var mutex = new Mutex();
    var events = Chan.<String>buffered(1);
    var closed = new AtomicBoolean();
    var open = new AtomicBoolean();
    Body look = () -> open.set(!closed.get());
    Body send =
        () -> {
          if (open.get()) {
            events.send("event");
          }
        };
    together(
        () -> inOneOrTwoSections(mutex, fixed, look, send),
        () ->
            locked(
                mutex,
                () -> {
                  closed.set(true);
                  events.close();
                }));
  }

  private static void inOneOrTwoSections(Mutex mutex, boolean one, Body first, Body second)
      throws Exception {
    if (one) {
      locked(
          mutex,
          () -> {
            first.execute();
            second.execute();
          });
    } else {
      locked(mutex, first);
      locked(mutex, second);
    }
  }

  /** The dispatcher counts each job inside the job's own goroutine. */
  static void addRacesWait(boolean fixed) throws Exception {
    var group = new WaitGroup();
    var finished = new AtomicInteger();
    for (int i = 0; i < 3; i++) {
      group.add(fixed ? 1 : 0);
      Go.spawn(
          () -> {
            group.add(fixed ? 0 : 1);
            finished.incrementAndGet();
            group.done();
          });
    }
    group.await();
    expect(finished.get() == 3, "a job was not waited for");
  }

  /** The balance is checked in one critical section and debited in another. */
  static void checkThenAct(boolean fixed) throws Exception {
    var mutex = new Mutex();
    var balance = new AtomicInteger(100);
    Body withdraw =
        () -> {
          var covered = new AtomicBoolean();
          inOneOrTwoSections(
              mutex,
              fixed,
              () -> covered.set(balance.get() >= 70),
              () -> balance.addAndGet(covered.get() ? -70 : 0));
        };
    together(withdraw, withdraw);
    expect(balance.get() >= 0, "overdrawn");
  }

  /** Between the signal and the waiter's return, another consumer takes the item. */
  static void waitWithoutLoop(boolean fixed) throws Exception {
    var mutex = new Mutex();
    Condition filled = mutex.newCondition();
    var queue = new ArrayDeque<String>();
    Body put =
        () -> {
          queue.add("item");
          filled.signal();
        };
    Body take =
        () -> {
          for (boolean look = true; look && queue.isEmpty(); look = fixed) {
            filled.await();
          }
          queue.remove();
        };
    Body consumer = () -> locked(mutex, take);
    Body producer = () -> locked(mutex, put);
    together(consumer, producer, consumer, producer);
  }

  /** With both cases ready, a select may choose the work. */
  static void selectIgnoresStop(boolean fixed) throws Exception {
    var jobs = Chan.<String>buffered(1);
    var stop = Chan.<String>unbuffered();
    together(
        () -> {
          stop.close();
          jobs.send("queued after the stop");
        },
        () -> {
          var select = new Select();
          var job = select.receive(jobs);
          select.receive(stop);
          boolean works =
              select.await() == job && (!fixed || stop.tryReceive() instanceof Received.Empty);
          expect(!works, "worked after stop");
        });
  }

  /** Readiness is announced one line too early. */
  static void readyBeforeWritten(boolean fixed) throws Exception {
    var ready = Chan.<String>unbuffered();
    var configuration = new AtomicReference<String>();
    Go.spawn(
        () -> {
          if (fixed) {
            configuration.set("loaded");
          }
          ready.close();
          configuration.set("loaded");
        });
    ready.receive();
    expect(configuration.get() != null, "no configuration");
  }

  /** A reader fills the cache with a value that a writer has replaced, and evicted, meanwhile. */
  static void staleCacheFill(boolean fixed) throws Exception {
    var mutex = new Mutex();
    var stored = new AtomicInteger(1);
    var cached = new AtomicInteger();
    var loaded = new AtomicInteger();
    together(
        () ->
            inOneOrTwoSections(
                mutex, fixed, () -> loaded.set(stored.get()), () -> cached.set(loaded.get())),
        () -> inOneOrTwoSections(mutex, false, () -> stored.set(2), () -> cached.set(0)));
    expect(cached.get() == 0 || cached.get() == stored.get(), "the cache is stale");
  }
}
