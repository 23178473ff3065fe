package io.gmp.internal.sched;

/** A goroutine that never runs, and that a test in another package can finish as an M would. */
public abstract class Mortal extends G {
  public final void die() {
    markDead();
    finished();
    releaseJoiners();
  }

  @Override
  protected final void execute() {}

  @Override
  protected final void failed(Throwable failure) {}
}
