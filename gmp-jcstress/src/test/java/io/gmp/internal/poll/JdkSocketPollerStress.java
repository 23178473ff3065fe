package io.gmp.internal.poll;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.gmp.internal.jdk.Epoll;
import io.gmp.internal.sched.Clock;
import io.gmp.stress.Meeting;
import io.gmp.stress.Patience;
import io.gmp.testing.StubPoller;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;
import org.openjdk.jcstress.infra.results.ZZ_Result;
import org.openjdk.jcstress.infra.results.Z_Result;

/**
 * A waiter on a JDK socket is woken, whatever races its registration. The samples share one poller
 * with real epoll sets, so the actors meet before and after each.
 */
public final class JdkSocketPollerStress {
  private static final Thread WAITER = new Thread(() -> {});
  private static final JdkSocketPoller POLLER = open();

  /** A descriptor that is always readable. */
  private static final int READABLE;

  static {
    try {
      READABLE = new Epoll(1).openSignal();
      Epoll.raise(READABLE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private JdkSocketPollerStress() {}

  private static JdkSocketPoller open() {
    try {
      return new JdkSocketPoller(() -> {});
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Polls for as long as the other actor takes. */
  private static final class Polling {
    final Meeting meeting = new Meeting();
    private volatile boolean done;

    void poll() {
      meeting.meet();
      while (!done) {
        POLLER.poll(0);
      }
      meeting.meet();
    }

    /** Returns whether the waiter has been woken, after one last poll. */
    boolean finish() {
      done = true;
      meeting.meet();
      POLLER.poll(0);
      boolean woken = POLLER.isEmpty();
      POLLER.deregister(READABLE, false, WAITER);
      return woken;
    }
  }

  @JCStressTest
  @Outcome(id = "true", expect = ACCEPTABLE, desc = "The event found the waiter")
  @Outcome(expect = FORBIDDEN, desc = "The one event was used up before the waiter was there")
  @State
  public static class RegisterAgainstReadiness {
    private final Polling polling = new Polling();

    @Actor
    public void waiter(Z_Result result) {
      polling.meeting.meet();
      POLLER.register(READABLE, false, WAITER);
      result.r1 = polling.finish();
    }

    @Actor
    public void poller() {
      polling.poll();
    }
  }

  /** A timeout, an interrupt or a close ends the first wait just as its event is delivered. */
  @JCStressTest
  @Outcome(id = "true", expect = ACCEPTABLE, desc = "The second wait was woken")
  @Outcome(expect = FORBIDDEN, desc = "The first wait's event cost the second its wake-up")
  @State
  public static class NextWaitAgainstLateEvent {
    private final Polling polling = new Polling();

    @Actor
    public void waiter(Z_Result result) {
      polling.meeting.meet();
      POLLER.register(READABLE, false, WAITER);
      POLLER.deregister(READABLE, false, WAITER);
      POLLER.register(READABLE, false, WAITER);
      result.r1 = polling.finish();
    }

    @Actor
    public void poller() {
      polling.poll();
    }
  }

  /** As above, but the waiter really parks, and so notices a slot that is emptied in silence. */
  @JCStressTest
  @Outcome(id = "true", expect = ACCEPTABLE, desc = "The second wait was woken")
  @Outcome(expect = FORBIDDEN, desc = "The first wait's event removed the second, and woke nobody")
  @State
  public static class NextParkAgainstLateEvent {
    private final Polling polling = new Polling();

    @Actor
    public void waiter(L_Result result) {
      Thread self = Thread.currentThread();
      polling.meeting.meet();
      POLLER.register(READABLE, false, self);
      for (int spins = ThreadLocalRandom.current().nextInt(100); spins > 0; spins--) {
        Thread.onSpinWait();
      }
      LockSupport.unpark(self); // As a timeout, an interrupt or a close does.
      LockSupport.park();
      POLLER.deregister(READABLE, false, self);
      POLLER.register(READABLE, false, self);
      result.r1 =
          Patience.await(
              deadline -> {
                LockSupport.parkNanos(deadline - Clock.now());
                return true;
              });
      POLLER.deregister(READABLE, false, self);
      polling.finish();
    }

    @Actor
    public void poller() {
      polling.poll();
    }
  }

  /** Two goroutines wait at once, on descriptors for which the table has no room yet. */
  @JCStressTest
  @Outcome(id = "true, true", expect = ACCEPTABLE, desc = "Both are in the table")
  @Outcome(expect = FORBIDDEN, desc = "A waiter is in a page that was replaced")
  @State
  public static class TwoWaitersGrowTheTable {
    private final WaiterTable table = new WaiterTable();
    private final Meeting meeting = new Meeting();

    @Actor
    public void first() {
      meeting.meet();
      table.put(1, WAITER);
    }

    @Actor
    public void second() {
      meeting.meet();
      table.put(2, WAITER);
    }

    @Arbiter
    public void check(ZZ_Result result) {
      result.r1 = table.take(1) != null;
      result.r2 = table.take(2) != null;
    }
  }

  /** gmp-netpoll's poller appears, and cannot wait for this one. */
  @JCStressTest
  @Outcome(id = "true", expect = ACCEPTABLE, desc = "The wait was declined, or woken to try again")
  @Outcome(expect = FORBIDDEN, desc = "The waiter stays in a poller that nobody waits for")
  @State
  public static class RegisterAgainstRefusal {
    private static final Poller UNHELPFUL = new StubPoller();

    private final Meeting meeting = new Meeting();
    private JdkSocketPoller own;

    @Actor
    public void waiter(Z_Result result) {
      own = open();
      meeting.meet();
      own.register(READABLE, false, WAITER);
      meeting.meet();
      result.r1 = own.isEmpty();
      own.close();
    }

    @Actor
    public void installer() {
      meeting.meet();
      own.nestIn(UNHELPFUL);
      meeting.meet();
    }
  }

  @JCStressTest
  @Outcome(id = "true", expect = ACCEPTABLE, desc = "The engine goes on polling")
  @Outcome(expect = FORBIDDEN, desc = "Nobody would poll for the waiter")
  @State
  public static class RegisterAgainstForgetting {
    private final Meeting meeting = new Meeting();

    @Actor
    public void waiter(Z_Result result) {
      POLLER.register(READABLE, false, WAITER); // Sets the flag, for sysmon to clear.
      POLLER.deregister(READABLE, false, WAITER);
      meeting.meet();
      POLLER.register(READABLE, false, WAITER);
      meeting.meet();
      result.r1 = POLLER.hasWaiters();
    }

    @Actor
    public void sysmon() {
      meeting.meet();
      POLLER.forgetPastWaiters();
      meeting.meet();
    }
  }
}
