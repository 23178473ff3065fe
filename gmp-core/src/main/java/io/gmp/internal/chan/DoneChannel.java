package io.gmp.internal.chan;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.jdk.Headroom;
import io.gmp.internal.sched.G;
import io.gmp.internal.wait.Gate;
import io.gmp.internal.wait.Join;

/**
 * Closes when a goroutine settles. It hangs on the joiners' gate, so a G needs no field for it.
 *
 * <p>The channel is installed before any receiver reads the G's status, and whoever settles the G
 * writes that status before looking for the channel. So at least one of them closes it, and it
 * never lags behind a join.
 */
public final class DoneChannel extends Channel<Void> implements G.Joiners {
  private final G g;
  private final Iterable<Void> view = receiveOnly();

  private DoneChannel(G g) {
    super(0);
    this.g = g;
  }

  /** Returns the one {@code ReceiveChan} of {@code g}, which the caller casts to that type. */
  public static Iterable<Void> viewOf(G g) {
    Headroom.ensure();
    return of(g).view;
  }

  static DoneChannel of(G g) {
    Gate gate = Join.gateOf(g);
    if (gate.follower() == null) {
      gate.installFollower(new DoneChannel(g));
    }
    return (DoneChannel) requireNonNull(gate.follower());
  }

  @Override
  public void open() {
    close();
  }

  @Override
  protected void refresh() {
    if (g.isSettled()) {
      close();
    }
  }
}
