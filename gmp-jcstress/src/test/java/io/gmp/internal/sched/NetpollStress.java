package io.gmp.internal.sched;

import static io.gmp.internal.timer.Timer.NEVER;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.gmp.internal.jdk.SocketHook;
import io.gmp.internal.timer.Timer;
import io.gmp.stress.Meeting;
import io.gmp.testing.StubPoller;
import java.util.concurrent.ThreadLocalRandom;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;
import org.openjdk.jcstress.infra.results.Z_Result;

/** New work reaches the only M, though it is about to block in the poller. */
public final class NetpollStress {
  /** A descriptor that is not open, so that waiting on it only opens the poller. */
  private static final int NO_SOCKET = 1_000;

  /** Longer than it takes to open the poller for JDK sockets. */
  private static final int OPENING_NANOS = 20_000;

  private NetpollStress() {}

  /** A poller with a waiter. Its poll lasts until the other actor has finished. */
  private static final class Race extends StubPoller {
    final Rig rig = new Rig(1);
    private final Meeting meeting = new Meeting();
    private final M watcher = rig.spinning(0);
    private long timeout;
    private volatile boolean woken;

    Race() {
      rig.engine.netpoll.install(this);
      rig.engine.idle.goIdle(watcher);
    }

    void block() {
      meeting.meet();
      rig.engine.idle.watcher.awaitIo(watcher, NEVER);
    }

    void interfere(Runnable action) {
      meeting.meet();
      action.run();
      meeting.meet();
    }

    String outcome() {
      return timeout != FOREVER ? "did not block" : woken ? "woken" : "asleep";
    }

    @Override
    public boolean hasWaiters() {
      return true;
    }

    @Override
    public void poll(long timeoutMillis) {
      timeout = timeoutMillis;
      meeting.meet();
    }

    @Override
    public void wakeup() {
      woken = true;
    }
  }

  @JCStressTest
  @Outcome(
      id = {"did not block", "woken"},
      expect = ACCEPTABLE)
  @Outcome(expect = FORBIDDEN, desc = "The M sleeps with a P and a goroutine")
  @State
  public static class BlockAgainstSpawn {
    private final Race race = new Race();
    private final G g = race.rig.tally.newG();

    @Actor
    public void watcher() {
      race.block();
    }

    @Actor
    public void spawner() {
      race.interfere(() -> race.rig.engine.ready.global(g));
    }

    @Arbiter
    public void check(L_Result result) {
      result.r1 = race.outcome();
    }
  }

  /** A scheduler's first wait on a JDK socket, and its first on one of gmp-netpoll's. */
  @JCStressTest
  @Outcome(id = "true", expect = ACCEPTABLE, desc = "One wait covers both kinds")
  @Outcome(expect = FORBIDDEN, desc = "Each installer missed the other's poller")
  @State
  public static class TwoPollersOpen extends StubPoller {
    static {
      SocketHook.install();
    }

    private final Netpoll netpoll = new Netpoll(() -> {});
    private final Meeting meeting = new Meeting();
    private volatile boolean nested;

    @Actor
    public void jdkSocket(Z_Result result) {
      meeting.meet();
      netpoll.serveJdkSocket(SocketHook.READ, NO_SOCKET);
      meeting.meet();
      result.r1 = nested;
      netpoll.close();
    }

    @Actor
    public void conn() {
      meeting.meet();
      Clock.spinFor(ThreadLocalRandom.current().nextInt(OPENING_NANOS));
      netpoll.install(this);
      meeting.meet();
    }

    @Override
    public boolean alsoWaitFor(int descriptor) {
      nested = true;
      return true;
    }
  }

  @JCStressTest
  @Outcome(
      id = {"did not block", "woken"},
      expect = ACCEPTABLE)
  @Outcome(expect = FORBIDDEN, desc = "The M sleeps through the timer")
  @State
  public static class BlockAgainstTimer {
    private final Race race = new Race();
    private final Timer timer =
        new Timer() {
          @Override
          protected void fire(long now) {}
        };

    @Actor
    public void watcher() {
      race.block();
    }

    @Actor
    public void starter() {
      race.interfere(() -> race.rig.engine.timers.start(timer, NEVER / 2));
    }

    @Arbiter
    public void check(L_Result result) {
      result.r1 = race.outcome();
    }
  }
}
