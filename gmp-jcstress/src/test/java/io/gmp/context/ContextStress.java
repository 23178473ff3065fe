package io.gmp.context;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.gmp.chan.ReceiveChan;
import io.gmp.chan.Received;
import io.gmp.internal.cancel.Listener;
import io.gmp.stress.Meeting;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.I_Result;
import org.openjdk.jcstress.infra.results.ZZZ_Result;
import org.openjdk.jcstress.infra.results.ZZ_Result;
import org.openjdk.jcstress.infra.results.Z_Result;

/** A cancel against everything that can happen to a context meanwhile. */
public final class ContextStress {
  private ContextStress() {}

  @JCStressTest
  @Outcome(id = "true", expect = ACCEPTABLE, desc = "One of the two closed it")
  @Outcome(expect = FORBIDDEN, desc = "The channel stays open for ever")
  @State
  public static class CancelAgainstDone {
    private final CancelContext context = Context.background().withCancel();
    private ReceiveChan<Void> done;

    @Actor
    public void canceller() {
      context.cancel();
    }

    @Actor
    public void asker() {
      done = context.done();
    }

    @Arbiter
    public void judge(Z_Result result) {
      result.r1 = done.tryReceive() instanceof Received.Closed<?>;
    }
  }

  @JCStressTest
  @Outcome(id = "true, false", expect = ACCEPTABLE, desc = "Ended, with no timer left")
  @Outcome(expect = FORBIDDEN, desc = "The child missed the cancel, or kept its timer")
  @State
  public static class CancelAgainstNewChild {
    private final Meeting meeting = new Meeting();
    private final CancelContext parent = Context.background().withCancel();
    private Cancellable child;

    @Actor
    public void canceller() {
      meeting.meet();
      parent.cancel();
    }

    @Actor
    public void deriver() {
      meeting.meet();
      child = (Cancellable) parent.withTimeout(Duration.ofHours(1));
    }

    @Arbiter
    public void judge(ZZ_Result result) {
      result.r1 = child.isDone();
      result.r2 = child.expiry != null && child.expiry.stop();
    }
  }

  /** The timer marks only its own context, and sends for help if that has dependents. */
  @JCStressTest
  @Outcome(id = "true", expect = ACCEPTABLE, desc = "The child ended")
  @Outcome(expect = FORBIDDEN, desc = "The timer saw no child, and the child saw no deadline")
  @State
  public static class DeadlineAgainstNewChild {
    private final Meeting meeting = new Meeting();
    private final Cancellable parent = (Cancellable) Context.background().withCancel();
    private CancelContext child;

    @Actor
    public void timer() {
      var ending = new Ending(true, null);
      meeting.meet();
      if (parent.markEnded(ending)) {
        parent.end(ending);
      }
    }

    @Actor
    public void deriver() {
      meeting.meet();
      child = parent.withCancel();
    }

    @Arbiter
    public void judge(Z_Result result) {
      result.r1 = child.isDone();
    }
  }

  /** The helper thread and a goroutine both deliver a deadline. */
  @JCStressTest
  @Outcome(id = "1", expect = ACCEPTABLE, desc = "One of the two told the listener")
  @Outcome(expect = FORBIDDEN, desc = "Both did, or neither")
  @State
  public static class TwoDeliveriesOfADeadline {
    private final Meeting meeting = new Meeting();
    private final Cancellable context = (Cancellable) Context.background().withCancel();
    private final Ending ending = new Ending(true, null);
    private final AtomicInteger told = new AtomicInteger();

    public TwoDeliveriesOfADeadline() {
      new Listener(context) {
        @Override
        protected void cancelled() {
          told.incrementAndGet();
        }
      }.attach();
      context.markEnded(ending);
    }

    @Actor
    public void helper() {
      meeting.meet();
      context.end(ending);
    }

    @Actor
    public void goroutine() {
      meeting.meet();
      context.end(ending);
    }

    @Arbiter
    public void judge(I_Result result) {
      result.r1 = told.get();
    }
  }

  @JCStressTest
  @Outcome(id = "true, true, true", expect = ACCEPTABLE, desc = "Each saw the leaf end")
  @Outcome(expect = FORBIDDEN, desc = "A cancel returned early, or the subtree disagrees")
  @State
  public static class TwoCancellers {
    private final CancelContext root = Context.background().withCancel();
    private final CancelContext middle = root.withCancel();
    private final CancelContext leaf = middle.withCancel().withCancel();

    @Actor
    public void above(ZZZ_Result result) {
      root.cancel();
      result.r1 = leaf.isDone();
    }

    @Actor
    public void below(ZZZ_Result result) {
      middle.cancel();
      result.r2 = leaf.isDone();
    }

    @Arbiter
    public void judge(ZZZ_Result result) {
      result.r3 = ((Cancellable) middle).ending().equals(((Cancellable) leaf).ending());
    }
  }

  @JCStressTest
  @Outcome(id = "false", expect = ACCEPTABLE, desc = "The flag is clear")
  @Outcome(expect = FORBIDDEN, desc = "The interrupt outlasted the call")
  @State
  public static class CancelAgainstReturn {
    private final Meeting meeting = new Meeting();
    private final CancelContext context = Context.background().withCancel();

    @Actor
    public void canceller() {
      meeting.meet();
      context.cancel();
      meeting.meet();
    }

    @Actor
    public void caller(Z_Result result) {
      try {
        context.run(meeting::meet);
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
      meeting.meet();
      result.r1 = Thread.interrupted();
    }
  }
}
