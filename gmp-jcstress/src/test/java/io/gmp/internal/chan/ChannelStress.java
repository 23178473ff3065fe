package io.gmp.internal.chan;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.gmp.stress.Meeting;
import io.gmp.stress.Patience;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LLLL_Result;
import org.openjdk.jcstress.infra.results.LLL_Result;
import org.openjdk.jcstress.infra.results.LL_Result;

/** An element arrives exactly once or is refused, whatever races its transfer. */
public class ChannelStress {
  @JCStressTest
  @Outcome(id = "SENT, x, closed", expect = ACCEPTABLE, desc = "Buffered before the close")
  @Outcome(id = "CLOSED, closed, closed", expect = ACCEPTABLE, desc = "Refused")
  @Outcome(expect = FORBIDDEN, desc = "An element entered a closed channel, or was lost")
  @State
  public static class SendAgainstClose {
    private final Channel<String> channel = new Channel<>(1);

    @Actor
    public void sender(LLL_Result result) {
      result.r1 = channel.trySend("x");
    }

    @Actor
    public void closer(LLL_Result result) {
      channel.close();
      result.r2 = Patience.describe(channel.tryReceive());
    }

    @Arbiter
    public void check(LLL_Result result) {
      result.r3 = Patience.describe(channel.tryReceive());
    }
  }

  @JCStressTest
  @Outcome(id = "closed, 1", expect = ACCEPTABLE, desc = "Woken, with the closer's writes")
  @Outcome(expect = FORBIDDEN, desc = "A lost wake-up, or no ordering")
  @State
  public static class ReceiveAgainstClose {
    private final Meeting meeting = new Meeting();
    private final Channel<String> channel = new Channel<>(0);
    private int beforeClose;

    @Actor
    public void receiver(LL_Result result) {
      meeting.meet();
      result.r1 = Patience.await(channel::receive);
      result.r2 = beforeClose;
    }

    @Actor
    public void closer() {
      meeting.meet();
      beforeClose = 1;
      channel.close();
    }
  }

  /** An unbuffered transfer orders memory both ways. */
  @JCStressTest
  @Outcome(id = "SENT, 1, x, 1", expect = ACCEPTABLE, desc = "Each saw the other's write")
  @Outcome(expect = FORBIDDEN, desc = "A lost element or wake-up, or no ordering")
  @State
  public static class Rendezvous {
    private final Meeting meeting = new Meeting();
    private final Channel<String> channel = new Channel<>(0);
    private int beforeSend;
    private int beforeReceive;

    @Actor
    public void sender(LLLL_Result result) {
      meeting.meet();
      beforeSend = 1;
      result.r1 = Patience.await(deadline -> channel.send("x", deadline));
      result.r2 = beforeReceive;
    }

    @Actor
    public void receiver(LLLL_Result result) {
      meeting.meet();
      beforeReceive = 1;
      result.r3 = Patience.await(channel::receive);
      result.r4 = beforeSend;
    }
  }

  /**
   * A send comes before its receive, and receive k before the end of send k + capacity. The second
   * send waits, so its element must go behind the first.
   */
  @JCStressTest
  @Outcome(id = "SENT, 1, first second, 1", expect = ACCEPTABLE, desc = "In order")
  @Outcome(expect = FORBIDDEN, desc = "Overtaken or lost, or no ordering")
  @State
  public static class FullBuffer {
    private final Meeting meeting = new Meeting();
    private final Channel<String> channel = new Channel<>(1);
    private int beforeSend;
    private int beforeReceive;

    public FullBuffer() {
      channel.trySend("first");
    }

    @Actor
    public void sender(LLLL_Result result) {
      meeting.meet();
      beforeSend = 1;
      result.r1 = Patience.await(deadline -> channel.send("second", deadline));
      result.r2 = beforeReceive;
    }

    @Actor
    public void receiver(LLLL_Result result) {
      meeting.meet();
      beforeReceive = 1;
      result.r3 = Patience.await(channel::receive) + " " + Patience.await(channel::receive);
      result.r4 = beforeSend;
    }
  }

  @JCStressTest
  @Outcome(id = "x and flag, SENT", expect = ACCEPTABLE, desc = "Chosen first; the flag stays")
  @Outcome(id = "InterruptedException, FULL", expect = ACCEPTABLE, desc = "Nothing moved")
  @Outcome(expect = FORBIDDEN, desc = "The element or the interrupt was lost")
  @State
  public static class SendAgainstInterrupt {
    private final Meeting meeting = new Meeting();
    private final Channel<String> channel = new Channel<>(0);

    @Actor
    public void receiver(LL_Result result) {
      meeting.meet();
      result.r1 = Patience.interrupted(channel::receive);
    }

    @Actor
    public void sender(LL_Result result) {
      meeting.meet();
      result.r2 = channel.trySend("x");
    }
  }

  @JCStressTest
  @Outcome(id = "SENT, x", expect = ACCEPTABLE, desc = "Taken in time")
  @Outcome(id = "FULL, empty", expect = ACCEPTABLE, desc = "Nothing moved")
  @Outcome(expect = FORBIDDEN, desc = "The two disagree, so the element is lost or sent twice")
  @State
  public static class ReceiveAgainstTimeout {
    private final Meeting meeting = new Meeting();
    private final Channel<String> channel = new Channel<>(0);

    @Actor
    public void sender(LL_Result result) {
      meeting.meet();
      result.r1 = Patience.giveUp(deadline -> channel.send("x", deadline));
    }

    @Actor
    public void receiver(LL_Result result) {
      meeting.meet();
      result.r2 = Patience.describe(channel.tryReceive());
    }
  }
}
