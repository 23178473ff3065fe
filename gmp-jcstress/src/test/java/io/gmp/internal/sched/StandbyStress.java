package io.gmp.internal.sched;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.gmp.stress.Meeting;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** Sysmon dismisses the standby M, whatever that M is doing. */
public final class StandbyStress {
  private StandbyStress() {}

  /** A standby M that may run goroutines, and one woken goroutine for it. */
  private static final class Post {
    final Rig rig = new Rig(1);
    final Standby standby = rig.engine.standby;
    final M m = new M(rig.engine, "standby", null);
    final Meeting meeting = new Meeting();

    Post() {
      rig.engine.global.addWoken(rig.tally.newG());
      standby.assign(m);
      standby.setOpen(true);
    }
  }

  @JCStressTest
  @Outcome(id = "true, true", expect = ACCEPTABLE, desc = "Its goroutine counts as an overrun")
  @Outcome(id = "false, .*", expect = ACCEPTABLE, desc = "The goroutine is left for a P")
  @Outcome(expect = FORBIDDEN, desc = "A goroutine runs without a P, and sysmon does not know")
  @State
  public static class DismissAgainstTake {
    private final Post post = new Post();

    @Actor
    public void machine(ZZ_Result result) {
      post.meeting.meet();
      result.r1 = post.standby.poll(post.m) != null;
    }

    @Actor
    public void sysmon() {
      post.meeting.meet();
      post.standby.dismiss(post.m);
    }

    @Arbiter
    public void check(ZZ_Result result) {
      result.r2 = post.m.loss() == M.Loss.OVERRUN;
    }
  }

  /** The goroutine reaches a safe point and finds an idle P just as its slice ends. */
  @JCStressTest
  @Outcome(id = "true, true", expect = ACCEPTABLE, desc = "The M has the P, and has left its post")
  @Outcome(expect = FORBIDDEN, desc = "The mark of an overrun erased the M's claim to the P")
  @State
  public static class DismissAgainstNewP {
    private final Post post = new Post();
    private final P p = post.rig.engine.idle.takeP(post.m.p, false);

    public DismissAgainstNewP() {
      post.standby.poll(post.m);
    }

    @Actor
    public void machine() {
      post.meeting.meet();
      post.m.acquire(p);
    }

    @Actor
    public void sysmon() {
      post.meeting.meet();
      post.standby.dismiss(post.m);
    }

    @Arbiter
    public void check(ZZ_Result result) {
      result.r1 = post.m.guard.isInside();
      result.r2 = post.standby.isVacant();
    }
  }
}
