package io.gmp.net.internal;

import static io.gmp.internal.timer.Timer.NEVER;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.gmp.internal.wait.WaitReason;
import io.gmp.stress.Meeting;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectionKey;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;

/** A reader about to park, against each thing that must end its wait. */
public final class DirectionStress {
  private static final long PAST = 0;

  private DirectionStress() {}

  /** Its park waits until the other actor has finished, and then says if no permit has come. */
  private static final class Side extends Direction {
    private final Descriptor descriptor =
        new Descriptor(null, this, this) {
          @Override
          void submitToPoller() {}
        };
    private final Meeting meeting = new Meeting();
    private volatile boolean permit;
    private boolean alone;

    private interface Wait {
      String run() throws IOException;
    }

    private static final class Asleep extends RuntimeException {
      private static final long serialVersionUID = 1;

      Asleep() {
        super(null, null, false, false);
      }
    }

    Side() {
      super("read", WaitReason.IO_WAIT);
      try {
        signal();
        descriptor.awaitInput(NEVER); // Arms it, and consumes that signal.
      } catch (IOException e) {
        throw new AssertionError(e);
      }
    }

    void reportReady() {
      descriptor.report(SelectionKey.OP_READ, true);
    }

    @Override
    void park(long until) {
      awaitOther();
      if (!permit) {
        throw new Asleep();
      }
      permit = false;
    }

    @Override
    void unpark(Thread thread) {
      permit = true;
    }

    void awaitOther() {
      if (!alone) {
        alone = true;
        meeting.meet();
      }
    }

    void interfere(Runnable action) {
      meeting.meet();
      action.run();
      meeting.meet();
    }

    String outcomeOf(Wait wait) {
      meeting.meet();
      try {
        return wait.run();
      } catch (Asleep _) {
        return descriptor.armedOps() != 0 ? "asleep" : "asleep and unwatched";
      } catch (IOException e) {
        return e instanceof ClosedChannelException ? "closed" : "timed out";
      } finally {
        awaitOther();
      }
    }

    String awaitOnce() throws IOException {
      descriptor.awaitInput(NEVER);
      return "ready";
    }

    /** Finds nothing to read whenever it wakes, and clears a deadline that has passed. */
    String awaitForEver() throws IOException {
      while (true) {
        try {
          descriptor.awaitInput(NEVER);
        } catch (SocketTimeoutException _) {
          deadlineAt(NEVER);
        }
      }
    }
  }

  @JCStressTest
  @Outcome(id = "ready", expect = ACCEPTABLE)
  @Outcome(expect = FORBIDDEN, desc = "The readiness was lost")
  @State
  public static class ReadinessAgainstPark {
    private final Side side = new Side();

    @Actor
    public void reader(L_Result result) {
      result.r1 = side.outcomeOf(side::awaitOnce);
    }

    @Actor
    public void poller() {
      side.interfere(side::reportReady);
    }
  }

  /** The poller gives up on a signal just as the reader has used it and waits again. */
  @JCStressTest
  @Outcome(id = "asleep", expect = ACCEPTABLE, desc = "The poller will report what comes next")
  @Outcome(expect = FORBIDDEN, desc = "Nobody watches the socket")
  @State
  public static class DisarmAgainstPark {
    private final Side side = new Side();

    public DisarmAgainstPark() {
      side.signal();
    }

    @Actor
    public void reader(L_Result result) {
      result.r1 = side.outcomeOf(side::awaitForEver);
    }

    @Actor
    public void poller() {
      side.interfere(side::reportReady);
    }
  }

  @JCStressTest
  @Outcome(id = "timed out", expect = ACCEPTABLE)
  @Outcome(expect = FORBIDDEN, desc = "The new deadline was lost")
  @State
  public static class DeadlineAgainstPark {
    private final Side side = new Side();

    @Actor
    public void reader(L_Result result) {
      result.r1 = side.outcomeOf(side::awaitOnce);
    }

    @Actor
    public void setter() {
      side.interfere(() -> side.deadlineAt(PAST));
    }
  }

  /** A wait times out as the socket turns ready, and the reader tries again without a deadline. */
  @JCStressTest
  @Outcome(id = "ready", expect = ACCEPTABLE)
  @Outcome(expect = FORBIDDEN, desc = "The timeout took the readiness with it")
  @State
  public static class DeadlineAgainstReadiness {
    private final Side side = new Side();

    @Actor
    public void reader(L_Result result) {
      result.r1 = side.outcomeOf(this::waitTwice);
    }

    private String waitTwice() throws IOException {
      side.deadlineAt(PAST);
      try {
        side.await(NEVER);
        throw new AssertionError("a deadline in the past did not end the wait");
      } catch (SocketTimeoutException expected) {
        side.deadlineAt(NEVER);
        return side.awaitOnce();
      }
    }

    @Actor
    public void poller() {
      side.interfere(side::reportReady);
    }
  }

  @JCStressTest
  @Outcome(id = "closed", expect = ACCEPTABLE)
  @Outcome(expect = FORBIDDEN, desc = "The close was lost")
  @State
  public static class CloseAgainstReadiness {
    private final Side side = new Side();

    @Actor
    public void reader(L_Result result) {
      result.r1 = side.outcomeOf(side::awaitForEver);
    }

    @Actor
    public void closer() {
      side.interfere(
          () -> {
            side.reportReady();
            side.close();
          });
    }
  }

  @JCStressTest
  @Outcome(id = "closed", expect = ACCEPTABLE)
  @Outcome(expect = FORBIDDEN, desc = "The close was lost, or a later deadline outranked it")
  @State
  public static class CloseAgainstDeadlineAndPark {
    private final Side side = new Side();

    @Actor
    public void reader(L_Result result) {
      result.r1 = side.outcomeOf(side::awaitOnce);
    }

    @Actor
    public void closer() {
      side.interfere(
          () -> {
            side.close();
            side.deadlineAt(PAST);
          });
    }
  }
}
