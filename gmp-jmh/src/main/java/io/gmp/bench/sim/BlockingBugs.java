package io.gmp.bench.sim;

import static io.gmp.bench.sim.Bug.locked;
import static io.gmp.bench.sim.Bug.together;
import static java.time.Duration.ofMillis;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.chan.Chan;
import io.gmp.chan.Select;
import io.gmp.context.Context;
import io.gmp.sync.Mutex;
import io.gmp.sync.RWMutex;
import io.gmp.sync.WaitGroup;
import io.gmp.sync.WeightedSemaphore;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Condition;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Bugs that leave a goroutine blocked for ever. */
final class BlockingBugs {
  private static final Body NOTHING = () -> {};

  private BlockingBugs() {}

  /** Two transfers lock the same accounts, each beginning with its own. */
  static void lockOrderInversion(boolean fixed) throws Exception {
    var alice = new Mutex();
    var bob = new Mutex();
    together(() -> lockBoth(alice, bob), () -> lockBoth(fixed ? alice : bob, fixed ? bob : alice));
  }

  private static void lockBoth(Mutex first, Mutex second) throws Exception {
    locked(first, () -> locked(second, NOTHING));
  }

  /** The dining philosophers: all five must be caught holding one lock. */
  static void fiveLockCycle(boolean fixed) throws Exception {
    List<Mutex> forks = Stream.generate(Mutex::new).limit(5).toList();
    Body[] diners = new Body[forks.size()];
    for (int i = 0; i < diners.length; i++) {
      int next = (i + 1) % diners.length;
      Mutex first = forks.get(fixed ? Math.min(i, next) : i);
      Mutex second = forks.get(fixed ? Math.max(i, next) : next);
      diners[i] = () -> lockBoth(first, second);
    }
    together(diners);
  }

  /** A reader calls a helper that locks again, and a writer arrives in between. */
  static void recursiveReadLock(boolean fixed) throws Exception {
    var table = new RWMutex();
    Body helper = fixed ? NOTHING : () -> locked(table.readLock(), NOTHING);
    together(() -> locked(table.readLock(), helper), () -> locked(table.writeLock(), NOTHING));
  }

  /** The receiver needs the mutex before it gets to its receive. */
  static void sendUnderMutex(boolean fixed) throws Exception {
    var mutex = new Mutex();
    var events = Chan.<String>buffered(fixed ? 1 : 0);
    together(
        () -> locked(mutex, () -> events.send("changed")),
        () -> {
          locked(mutex, NOTHING);
          events.receive();
        });
  }

  /** Shutting down holds the mutex while it waits for a worker that may still need it. */
  static void waitUnderMutex(boolean fixed) throws Exception {
    var mutex = new Mutex();
    var workers = new WaitGroup();
    var started = Chan.<String>unbuffered();
    workers.spawn(
        () -> {
          started.close();
          locked(mutex, NOTHING);
        });
    started.receive();
    locked(mutex, fixed ? NOTHING : workers::await);
    workers.await();
  }

  /** The early return, taken only if the close came first, keeps the lock. */
  @SuppressWarnings("LockNotBeforeTry")
  static void forgottenUnlock(boolean fixed) throws Exception {
    var mutex = new Mutex();
    var closed = new AtomicBoolean();
    Body write =
        () -> {
          mutex.lock();
          if (closed.get()) {
            if (fixed) {
              mutex.unlock();
            }
            return;
          }
          mutex.unlock();
        };
    together(() -> locked(mutex, () -> closed.set(true)), write);
    locked(mutex, NOTHING);
  }

  /** The flag is set and signalled without the mutex, between the waiter's look and its wait. */
  static void missedSignal(boolean fixed) throws Exception {
    var mutex = new Mutex();
    Condition changed = mutex.newCondition();
    var ready = new AtomicBoolean();
    Body announce =
        () -> {
          ready.set(true);
          changed.signal();
        };
    together(
        () -> locked(mutex, () -> awaitUntil(changed, ready::get)),
        fixed ? () -> locked(mutex, announce) : announce);
  }

  private static void awaitUntil(Condition changed, Supplier<Boolean> holds)
      throws InterruptedException {
    while (!holds.get()) {
      changed.await();
    }
  }

  /** Producers and consumers share a condition, so a signal can wake the wrong kind. */
  static void signalForBroadcast(boolean fixed) throws Exception {
    var mutex = new Mutex();
    Condition changed = mutex.newCondition();
    var full = new AtomicBoolean();
    Function<Boolean, Body> turnTo =
        wanted ->
            () -> {
              awaitUntil(changed, () -> full.get() != wanted);
              full.set(wanted);
              if (fixed) {
                changed.signalAll();
              } else {
                changed.signal();
              }
            };
    Body put = () -> locked(mutex, turnTo.apply(true));
    Body take = () -> locked(mutex, turnTo.apply(false));
    together(put, take, put, take);
  }

  /** A send that does not wait is lost unless the receiver is already there. */
  static void droppedNotification(boolean fixed) throws Exception {
    var wake = Chan.<String>buffered(fixed ? 1 : 0);
    Go.spawn(() -> wake.trySend("done"));
    wake.receive();
  }

  /** Each job takes its two permits one by one. */
  static void permitsInTwoSteps(boolean fixed) throws Exception {
    var connections = new WeightedSemaphore(2);
    Body job =
        () -> {
          connections.acquire(fixed ? 2 : 1);
          if (!fixed) {
            connections.acquire(1);
          }
          connections.release(2);
        };
    together(job, job);
  }

  /** A request takes as long as its deadline allows, and its reply may find no receiver. */
  static void leakOnTimeout(boolean fixed) throws Exception {
    Duration latency = ofMillis(1);
    var reply = Chan.<String>buffered(fixed ? 1 : 0);
    try (var context = Context.background().withTimeout(latency)) {
      Go.spawn(
          () -> {
            Go.sleep(latency);
            reply.send("page");
          });
      var select = new Select();
      select.receive(reply);
      select.receive(context.done());
      select.await();
    }
  }

  /** The producer looks at the context, and then sends without it. */
  static void leakOnCancel(boolean fixed) throws Exception {
    var items = Chan.<Integer>unbuffered();
    try (var context = Context.background().withCancel()) {
      Go.spawn(
          () -> {
            var select = new Select();
            var send = select.send(items);
            select.receive(context.done()).enabled(fixed);
            while (!context.isDone()) {
              send.set(1);
              select.await();
            }
          });
      items.receive();
    }
  }
}
