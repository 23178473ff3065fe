package io.gmp.net.internal;

import io.gmp.internal.poll.Poller;
import io.gmp.internal.poll.PollerHost;
import io.gmp.internal.poll.PollerProvider;
import java.io.IOException;
import java.nio.channels.Selector;

/** Opens a scheduler's poller. The engine finds it through {@link java.util.ServiceLoader}. */
public final class SelectorPollers implements PollerProvider {
  /** For the service loader. */
  public SelectorPollers() {}

  @Override
  public Poller open(PollerHost owner) throws IOException {
    return new SelectorPoller(owner, Selector.open());
  }
}
