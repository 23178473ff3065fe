package io.gmp.bench.lane;

import static io.gmp.bench.lane.Group.UNLIMITED;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.gmp.Go;
import io.gmp.Lane;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;

/** A contender's own way to run the work of one {@link Group}. */
interface Dispatcher {
  /** Runs {@code work} later, or else {@code refusal}. Does not wait. */
  void dispatch(Runnable work, Runnable refusal);

  static Dispatcher lane(String name, Group group) {
    if (group.equals(Group.OPEN)) {
      return (work, _) -> Go.spawn(work);
    }
    Lane.Builder builder = Go.scheduler().lane(name).maxProcs(group.threads());
    if (group.weight() == Group.BACKGROUND) {
      builder.background();
    } else {
      builder.weight(group.weight());
    }
    if (group.maxWaiting() != UNLIMITED) {
      builder.limit(2 * group.threads()).maxWaiting(group.maxWaiting());
    }
    if (group.maxWaitMillis() == UNLIMITED) {
      return refusing(builder.build().newExecutor());
    }
    Lane lane = builder.maxWait(Duration.ofMillis(group.maxWaitMillis())).build();
    return (work, refusal) ->
        Go.spawn(
            () -> {
              try {
                lane.call(
                    () -> {
                      work.run();
                      return null;
                    });
              } catch (RejectedExecutionException _) {
                refusal.run();
              }
            });
  }

  static Dispatcher semaphore(Group group) {
    if (group.equals(Group.OPEN)) {
      return (work, _) -> Thread.startVirtualThread(work);
    }
    var permits = new Semaphore(group.threads(), true);
    var inside = new AtomicInteger();
    return (work, refusal) -> {
      if (inside.incrementAndGet() - group.threads() > group.maxWaiting()) {
        inside.decrementAndGet();
        refusal.run();
        return;
      }
      Thread.startVirtualThread(
          () -> {
            if (acquire(permits, group.maxWaitMillis())) {
              work.run();
              permits.release();
            } else {
              refusal.run();
            }
            inside.decrementAndGet();
          });
    };
  }

  private static boolean acquire(Semaphore permits, int maxWaitMillis) {
    if (maxWaitMillis == UNLIMITED) {
      permits.acquireUninterruptibly();
      return true;
    }
    try {
      return permits.tryAcquire(maxWaitMillis, MILLISECONDS);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  static Dispatcher pool(Group group, int procs) {
    int threads = group.equals(Group.OPEN) ? procs : group.threads();
    var queue = new LinkedBlockingQueue<Runnable>(group.maxWaiting());
    Dispatcher pool = refusing(new ThreadPoolExecutor(threads, threads, 0, MILLISECONDS, queue));
    return (work, refusal) -> {
      long deadline = System.nanoTime() + MILLISECONDS.toNanos(group.maxWaitMillis());
      pool.dispatch(() -> (System.nanoTime() - deadline < 0 ? work : refusal).run(), refusal);
    };
  }

  private static Dispatcher refusing(Executor executor) {
    return (work, refusal) -> {
      try {
        executor.execute(work);
      } catch (RejectedExecutionException _) {
        refusal.run();
      }
    };
  }
}
