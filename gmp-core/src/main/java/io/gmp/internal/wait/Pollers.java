package io.gmp.internal.wait;

import io.gmp.internal.Access;
import io.gmp.internal.poll.Poller;
import io.gmp.internal.poll.PollerProvider;
import io.gmp.internal.sched.Netpoll;
import java.io.IOException;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** Finds the poller for a socket that has to wait. */
public final class Pollers {
  private Pollers() {}

  /**
   * Returns the poller of the caller's scheduler, or else of the default one, opening it if need
   * be. That cannot race with a close: an engine outlives its goroutines, and the default one never
   * ends.
   *
   * @param loader where to look for the {@link PollerProvider}
   */
  public static Poller openCurrent(@Nullable ClassLoader loader) throws IOException {
    Netpoll netpoll = Access.currentEngine().netpoll();
    Poller open = netpoll.poller();
    return open != null ? open : netpoll.install(provider(loader).open(netpoll.host()));
  }

  private static PollerProvider provider(@Nullable ClassLoader loader) throws IOException {
    return ServiceLoader.load(PollerProvider.class, loader)
        .findFirst()
        .orElseThrow(
            () -> new IOException("no network poller: gmp-netpoll's META-INF/services is missing"));
  }
}
