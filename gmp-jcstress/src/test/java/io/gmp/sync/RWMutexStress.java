package io.gmp.sync;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.gmp.internal.sched.Clock;
import io.gmp.stress.Meeting;
import java.util.concurrent.locks.Lock;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;

/** One side is released while the other begins to wait. */
public final class RWMutexStress {
  private static final long PATIENCE_NANOS = 20_000_000;

  private RWMutexStress() {}

  private static final class Race {
    private final Meeting meeting = new Meeting();
    private final RWMutex mutex = new RWMutex();
    private final Lock held;
    private final Lock wanted;
    private long releasedAt;
    private long askedAt;
    private boolean acquired;

    Race(boolean readerHolds) {
      held = readerHolds ? mutex.readLock() : mutex.writeLock();
      wanted = readerHolds ? mutex.writeLock() : mutex.readLock();
      held.lock();
    }

    void release() {
      meeting.meet();
      Clock.now(); // Keeps pace with the other actor, which reads the clock for its deadline.
      held.unlock();
      releasedAt = Clock.now();
    }

    void acquire() {
      askedAt = Clock.now();
      meeting.meet();
      try {
        acquired = wanted.tryLock(PATIENCE_NANOS, NANOSECONDS);
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
    }

    /** A timeout is a fault only if the unlock had returned by then, so load cannot fail this. */
    String verdict() {
      if (acquired) {
        wanted.unlock();
      } else if (releasedAt - askedAt < PATIENCE_NANOS) {
        return "lost wake-up";
      }
      return mutex.writeLock().tryLock() ? "sound" : "stuck";
    }
  }

  @JCStressTest
  @Outcome(id = "sound", expect = ACCEPTABLE, desc = "The writer got in")
  @Outcome(expect = FORBIDDEN, desc = "The writer was forgotten")
  @State
  public static class LastReaderAgainstWriter {
    private final Race race = new Race(true);

    @Actor
    public void reader() {
      race.release();
    }

    @Actor
    public void writer() {
      race.acquire();
    }

    @Arbiter
    public void judge(L_Result result) {
      result.r1 = race.verdict();
    }
  }

  @JCStressTest
  @Outcome(id = "sound", expect = ACCEPTABLE, desc = "The reader got in")
  @Outcome(expect = FORBIDDEN, desc = "The reader was forgotten")
  @State
  public static class WriterAgainstReader {
    private final Race race = new Race(false);

    @Actor
    public void writer() {
      race.release();
    }

    @Actor
    public void reader() {
      race.acquire();
    }

    @Arbiter
    public void judge(L_Result result) {
      result.r1 = race.verdict();
    }
  }
}
