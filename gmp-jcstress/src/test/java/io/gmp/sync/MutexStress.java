package io.gmp.sync;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.gmp.internal.wait.Waiter;
import io.gmp.stress.Meeting;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.I_Result;
import org.openjdk.jcstress.infra.results.L_Result;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** The waiter's steps are taken one by one, so that a lost wake-up is an outcome, not a hang. */
public final class MutexStress {
  private MutexStress() {}

  private static final class Race {
    final Meeting meeting = new Meeting();
    final Mutex mutex = new Mutex();

    Race() {
      mutex.lock();
    }

    void unlock() {
      meeting.meet();
      mutex.unlock();
      meeting.meet();
    }

    String contend(boolean starved) {
      Waiter waiter = Waiter.current();
      meeting.meet();
      boolean took = mutex.acquireOrEnlist(waiter, starved, starved);
      meeting.meet();
      return (took ? "took " : mutex.awaitWake(waiter, 0) ? "woken " : "asleep ") + mutex;
    }
  }

  @JCStressTest
  @Outcome(id = "took Mutex\\[locked\\]", expect = ACCEPTABLE, desc = "The unlock came first")
  @Outcome(id = "woken Mutex\\[unlocked\\]", expect = ACCEPTABLE, desc = "The unlock saw it")
  @Outcome(expect = FORBIDDEN, desc = "A lost wake-up")
  @State
  public static class UnlockAgainstEnlisting {
    private final Race race = new Race();

    @Actor
    public void holder() {
      race.unlock();
    }

    @Actor
    public void contender(L_Result result) {
      result.r1 = race.contend(false);
    }
  }

  @JCStressTest
  @Outcome(id = "took Mutex\\[locked\\]", expect = ACCEPTABLE, desc = "The unlock came first")
  @Outcome(id = "woken Mutex\\[locked\\]", expect = ACCEPTABLE, desc = "Handed over")
  @Outcome(expect = FORBIDDEN, desc = "Starving with nobody to hand over")
  @State
  public static class UnlockAgainstStarving {
    private final Race race = new Race();

    @Actor
    public void holder() {
      race.unlock();
    }

    @Actor
    public void contender(L_Result result) {
      result.r1 = race.contend(true);
    }
  }

  @JCStressTest
  @Outcome(id = "true, true", expect = ACCEPTABLE, desc = "Handed over in time")
  @Outcome(id = "false, false", expect = ACCEPTABLE, desc = "Gave up, and the lock is free")
  @Outcome(expect = FORBIDDEN, desc = "Ownership was lost or duplicated")
  @State
  public static class HandOffAgainstTimeout {
    private final Race race = new Race();

    @Actor
    public void holder() {
      race.unlock();
    }

    @Actor
    public void waiter(ZZ_Result result) {
      Waiter waiter = Waiter.current();
      race.mutex.acquireOrEnlist(waiter, true, true);
      race.meeting.meet();
      result.r1 = race.mutex.awaitWake(waiter, 0);
      race.meeting.meet();
      result.r2 = !race.mutex.tryLock();
    }
  }

  @JCStressTest
  @Outcome(id = "2", expect = ACCEPTABLE, desc = "Each saw the other's write")
  @Outcome(expect = FORBIDDEN, desc = "No exclusion, or no ordering")
  @State
  public static class Exclusion {
    private final Mutex mutex = new Mutex();
    private int count;

    private void increment() {
      mutex.lock();
      try {
        count++;
      } finally {
        mutex.unlock();
      }
    }

    @Actor
    public void first() {
      increment();
    }

    @Actor
    public void second() {
      increment();
    }

    @Arbiter
    public void total(I_Result result) {
      result.r1 = count;
    }
  }
}
