package io.gmp.internal.chan;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.gmp.stress.Meeting;
import io.gmp.stress.Patience;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.I_Result;
import org.openjdk.jcstress.infra.results.LLL_Result;
import org.openjdk.jcstress.infra.results.LL_Result;

/** A select completes one case or none, and its peer agrees. */
public class SelectStress {
  /** The select's own thread plays one of the senders, once the select has queued. */
  @JCStressTest
  @Outcome(id = "0, SENT, FULL", expect = ACCEPTABLE, desc = "The left sender won")
  @Outcome(id = "1, FULL, SENT", expect = ACCEPTABLE, desc = "The right sender won")
  @Outcome(expect = FORBIDDEN, desc = "An element was lost, or the wrong case reported")
  @State
  public static class ClaimedFromTwoSides {
    private final Meeting meeting = new Meeting();
    private final SelectOp selector = new SelectOp();
    private final Channel<String> right = new Channel<>(0);
    private Channel.Outcome sentLeft;

    private final Channel<String> left =
        new Channel<>(0) {
          @Override
          public void waitBegan() {
            meeting.meet();
            sentLeft = trySend("x");
            meeting.meet();
          }
        };

    public ClaimedFromTwoSides() {
      selector.add(left, false);
      selector.add(right, false);
    }

    @Actor
    public void selectAndLeftSender(LLL_Result result) {
      result.r1 = Patience.await(selector::select);
      result.r2 = sentLeft;
    }

    @Actor
    public void rightSender(LLL_Result result) {
      meeting.meet();
      result.r3 = right.trySend("y");
      meeting.meet();
    }
  }

  /** Each sends where the other receives, and they name the channels in opposite orders. */
  @JCStressTest
  @Outcome(id = "sent, received left", expect = ACCEPTABLE, desc = "One transfer")
  @Outcome(id = "received right, sent", expect = ACCEPTABLE, desc = "The other transfer")
  @Outcome(expect = FORBIDDEN, desc = "Both transfers, or neither")
  @State
  public static class AgainstSelect {
    private final Meeting meeting = new Meeting();
    private final Channel<String> there = new Channel<>(0);
    private final Channel<String> back = new Channel<>(0);

    private String swap(String element, Channel<String> out, Channel<String> in) {
      SelectOp selector = new SelectOp();
      selector.add(out, true).offer(element);
      SelectCase receive = selector.add(in, false);
      meeting.meet();
      return Patience.await(
          deadline ->
              selector.select(deadline) == receive.index
                  ? "received " + receive.element()
                  : "sent");
    }

    @Actor
    public void left(LL_Result result) {
      result.r1 = swap("left", there, back);
    }

    @Actor
    public void right(LL_Result result) {
      result.r2 = swap("right", back, there);
    }
  }

  @JCStressTest
  @Outcome(id = "x and flag, SENT", expect = ACCEPTABLE, desc = "Chosen first; the flag stays")
  @Outcome(id = "InterruptedException, FULL", expect = ACCEPTABLE, desc = "Nothing moved")
  @Outcome(expect = FORBIDDEN, desc = "The element or the interrupt was lost")
  @State
  public static class SendAgainstInterrupt {
    private final Meeting meeting = new Meeting();
    private final SelectOp selector = new SelectOp();

    /** Interrupts the select once it has queued, which is past its own look at the flag. */
    private final Channel<String> channel =
        new Channel<>(0) {
          @Override
          public void waitBegan() {
            Thread.currentThread().interrupt();
            meeting.meet();
          }
        };

    private final SelectCase arm = selector.add(channel, false);

    @Actor
    public void receiver(LL_Result result) {
      String got = Patience.await(deadline -> selector.select(deadline) == 0 ? arm.element() : "");
      result.r1 = Thread.interrupted() ? got + " and flag" : got;
    }

    @Actor
    public void sender(LL_Result result) {
      meeting.meet();
      // An exception must be an outcome, or the receiver would wait at the next meeting for ever.
      result.r2 = Patience.giveUp(_ -> channel.trySend("x"));
    }
  }

  /** One channel or the other holds an element throughout, but not the same one. */
  @JCStressTest
  @Outcome(id = "[01]", expect = ACCEPTABLE, desc = "Took that case")
  @Outcome(expect = FORBIDDEN, desc = "Reported that none was ready")
  @State
  public static class PollAgainstMove {
    private final Meeting meeting = new Meeting();
    private final SelectOp selector = new SelectOp();
    private final Channel<String> from = new Channel<>(1);
    private final Channel<String> to = new Channel<>(1);

    public PollAgainstMove() {
      selector.add(from, false);
      selector.add(to, false);
      from.trySend("x");
    }

    @Actor
    public void poller(I_Result result) {
      meeting.meet();
      result.r1 = selector.poll();
    }

    @Actor
    public void mover() {
      meeting.meet();
      to.trySend("y");
      from.tryReceive();
    }
  }
}
