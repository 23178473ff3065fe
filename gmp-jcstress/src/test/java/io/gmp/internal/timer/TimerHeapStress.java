package io.gmp.internal.timer;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZII_Result;
import org.openjdk.jcstress.infra.results.ZI_Result;

/** A timer leaves the heaps once, and takes no other with it. */
public class TimerHeapStress {
  private static final class Counted extends Timer {
    int firings;

    Counted(TimerHeap heap, long when) {
      heap.add(this, when);
    }

    @Override
    protected void fire(long now) {
      firings++;
    }
  }

  @JCStressTest
  @Outcome(id = "true, 0, 1", expect = ACCEPTABLE, desc = "Stopped")
  @Outcome(id = "false, 1, 1", expect = ACCEPTABLE, desc = "Fired")
  @Outcome(expect = FORBIDDEN, desc = "Both or neither, or the bystander was removed")
  @State
  public static class StopAgainstFire {
    private final TimerHeap heap = new TimerHeap();
    private final Counted timer = new Counted(heap, 1);

    public StopAgainstFire() {
      var _ = new Counted(heap, 2);
    }

    @Actor
    public void stopper(ZII_Result result) {
      result.r1 = timer.stop();
    }

    @Actor
    public void machine() {
      heap.fireDue(1, 1);
    }

    @Arbiter
    public void check(ZII_Result result) {
      result.r2 = timer.firings;
      result.r3 = heap.size();
    }
  }

  @JCStressTest
  @Outcome(id = "true, 0", expect = ACCEPTABLE, desc = "Found in one heap or the other")
  @Outcome(expect = FORBIDDEN, desc = "The timer escaped")
  @State
  public static class StopAgainstMove {
    private final TimerHeap retiring = new TimerHeap();
    private final TimerHeap target = new TimerHeap();
    private final Counted timer = new Counted(retiring, 1);

    @Actor
    public void stopper(ZI_Result result) {
      result.r1 = timer.stop();
    }

    @Actor
    public void resize() {
      retiring.close();
      retiring.moveAllTo(target);
    }

    @Arbiter
    public void check(ZI_Result result) {
      result.r2 = retiring.size() + target.size();
    }
  }
}
