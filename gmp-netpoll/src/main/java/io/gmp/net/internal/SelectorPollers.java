package io.gmp.net.internal;

import io.gmp.internal.sched.Netpoll;
import io.gmp.internal.sched.Poller;
import io.gmp.internal.sched.PollerProvider;
import java.io.IOException;
import java.nio.channels.Selector;

/** What the engine's {@link java.util.ServiceLoader} finds. */
public final class SelectorPollers implements PollerProvider {
  /** For the service loader. */
  public SelectorPollers() {}

  @Override
  public Poller open(Netpoll owner) throws IOException {
    return new SelectorPoller(owner, Selector.open());
  }
}
