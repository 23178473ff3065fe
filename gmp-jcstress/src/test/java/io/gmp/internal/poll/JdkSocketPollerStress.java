package io.gmp.internal.poll;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.gmp.internal.jdk.Epoll;
import io.gmp.stress.Meeting;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.Z_Result;

/**
 * A waiter on a JDK socket is woken, whatever races its registration. The samples share one poller
 * with real epoll sets, so the actors meet before and after each.
 */
public final class JdkSocketPollerStress {
  private static final Thread WAITER = new Thread(() -> {});
  private static final JdkSocketPoller POLLER;

  /** A descriptor that is always readable. */
  private static final int READABLE;

  static {
    try {
      POLLER = new JdkSocketPoller(() -> {});
      READABLE = new Epoll(1).openSignal();
      Epoll.raise(READABLE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private JdkSocketPollerStress() {}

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
