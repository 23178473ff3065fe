package io.gmp.internal.sched;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.gmp.internal.timer.Timer;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;
import org.openjdk.jcstress.infra.results.IZ_Result;
import org.openjdk.jcstress.infra.results.Z_Result;

/** While work waits and a P is idle, exactly one M is sent to look. */
public class IdleStress {
  @JCStressTest
  @Outcome(id = "1, true", expect = ACCEPTABLE, desc = "The M was given the P again")
  @Outcome(expect = FORBIDDEN, desc = "The wake-up was lost, or made twice")
  @State
  public static class SpinnerAgainstSubmit {
    private final Rig rig = new Rig(1);
    private final M spinner = rig.spinning(0);
    private final G g = rig.tally.newG();

    @Actor
    public void spinner() {
      rig.engine.idle.goIdle(spinner);
    }

    @Actor
    public void producer() {
      rig.engine.ready.global(g);
    }

    @Arbiter
    public void check(IZ_Result result) {
      result.r1 = rig.engine.idle.spinners();
      result.r2 = spinner.nextP != null;
    }
  }

  /** A goroutine is back from a blocking call, and so joins the woken list. */
  @JCStressTest
  @Outcome(id = "1, true", expect = ACCEPTABLE, desc = "The M was given the P again")
  @Outcome(expect = FORBIDDEN, desc = "The wake-up was lost, or made twice")
  @State
  public static class SpinnerAgainstWoken {
    private final Rig rig = new Rig(1);
    private final M spinner = rig.spinning(0);
    private final G g = rig.tally.newG();

    @Actor
    public void spinner() {
      rig.engine.idle.goIdle(spinner);
    }

    @Actor
    public void producer() {
      rig.engine.ready.first(g);
    }

    @Arbiter
    public void check(IZ_Result result) {
      result.r1 = rig.engine.idle.spinners();
      result.r2 = spinner.nextP != null;
    }
  }

  /** The spinner has found something else to run, so it must pass the search on to the idle P. */
  @JCStressTest
  @Outcome(id = "1, 0", expect = ACCEPTABLE, desc = "A new spinner has the idle P")
  @Outcome(expect = FORBIDDEN, desc = "The wake-up was lost, or made twice")
  @State
  public static class LuckySpinnerAgainstRunnext {
    private final Rig rig = new Rig(3);
    private final M producer = rig.scheduling(0);
    private final M spinner = rig.spinning(1);
    private final G g = rig.tally.newG();

    @Actor
    public void spinner() {
      rig.engine.idle.stopSpinning(spinner);
    }

    @Actor
    public void producer() {
      rig.engine.idle.wakeAfterRunnext(producer.p, producer.p.queue.addNext(g));
    }

    @Arbiter
    public void check(II_Result result) {
      result.r1 = rig.engine.idle.spinners();
      result.r2 = rig.engine.idle.procs();
    }
  }

  /** The spinner steals a new runnext while the one that it displaced is on its way to the ring. */
  @JCStressTest
  @Outcome(id = "1, 0", expect = ACCEPTABLE, desc = "A new spinner has the idle P")
  @Outcome(expect = FORBIDDEN, desc = "The wake-up was lost, or made twice")
  @State
  public static class RunnextThiefAgainstKick {
    private final Rig rig = new Rig(3);
    private final P p = rig.scheduling(0).p;
    private final M spinner = rig.spinning(1);
    private final G g = rig.tally.newG();

    public RunnextThiefAgainstKick() {
      p.queue.addNext(rig.tally.newG());
    }

    @Actor
    public void spinner() {
      p.queue.pollNext();
      rig.engine.idle.stopSpinning(spinner);
    }

    @Actor
    public void producer() {
      rig.engine.idle.wakeAfterRunnext(p, p.queue.addNext(g));
    }

    @Arbiter
    public void check(II_Result result) {
      result.r1 = rig.engine.idle.spinners();
      result.r2 = rig.engine.idle.procs();
    }
  }

  /** A batch is in no queue while a busy P moves it from an inbox to its ring. */
  @JCStressTest
  @Outcome(id = "1, true", expect = ACCEPTABLE, desc = "The M was given the P again")
  @Outcome(expect = FORBIDDEN, desc = "The wake-up was lost, or made twice")
  @State
  public static class SpinnerAgainstBatch {
    private final Rig rig = new Rig(2);
    private final P busy = rig.scheduling(0).p;
    private final M spinner = rig.spinning(1);

    public SpinnerAgainstBatch() {
      rig.engine.ready.global(rig.tally.newG());
      rig.engine.ready.global(rig.tally.newG());
    }

    @Actor
    public void spinner() {
      rig.engine.idle.goIdle(spinner);
    }

    @Actor
    public void mover() {
      rig.engine.findRunnable.pollGlobal(busy, 2);
    }

    @Arbiter
    public void check(IZ_Result result) {
      result.r1 = rig.engine.idle.spinners();
      result.r2 = spinner.nextP != null;
    }
  }

  /** The P leaves the idle mask, queues work and wakes a P, while a spinner gives up. */
  @JCStressTest
  @Outcome(id = "1, true", expect = ACCEPTABLE, desc = "The M was given a P again")
  @Outcome(expect = FORBIDDEN, desc = "The wake-up was lost, or made twice")
  @State
  public static class SpinnerAgainstTakenP {
    private final Rig rig = new Rig(2);
    private final M spinner = rig.spinning(1);
    private final P p = rig.engine.procs.inUse()[0];
    private final G g = rig.tally.newG();

    @Actor
    public void spinner() {
      rig.engine.idle.goIdle(spinner);
    }

    @Actor
    public void producer() {
      rig.engine.idle.takeP(p, false);
      rig.engine.idle.wakeAfterRunnext(p, p.queue.addNext(g));
    }

    @Arbiter
    public void check(IZ_Result result) {
      result.r1 = rig.engine.idle.spinners();
      result.r2 = spinner.nextP != null;
    }
  }

  /** The P has had a timer before, so it clears its mark as it goes idle. */
  @JCStressTest
  @Outcome(id = "true", expect = ACCEPTABLE, desc = "The M waits for the timer")
  @Outcome(expect = FORBIDDEN, desc = "Nobody watches the timer")
  @State
  public static class SpinnerAgainstTimer {
    private static final long WHEN = Timer.NEVER / 2;

    private final Rig rig = new Rig(1);
    private final M spinner = rig.spinning(0);
    private final Timer timer =
        new Timer() {
          @Override
          protected void fire(long now) {}
        };

    public SpinnerAgainstTimer() {
      rig.engine.timers.insert(timer, WHEN);
      timer.stop();
    }

    @Actor
    public void spinner() {
      rig.engine.idle.goIdle(spinner);
    }

    @Actor
    public void starter() {
      rig.engine.timers.start(timer, WHEN);
    }

    @Arbiter
    public void check(Z_Result result) {
      result.r1 = rig.engine.idle.watcher.stillWaits(spinner, WHEN);
    }
  }
}
