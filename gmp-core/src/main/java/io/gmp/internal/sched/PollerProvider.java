package io.gmp.internal.sched;

import java.io.IOException;

/** The service that gmp-netpoll provides. It is looked up when a socket first has to wait. */
public interface PollerProvider {
  /** Returns a new poller for {@code owner}'s engine. */
  Poller open(Netpoll owner) throws IOException;
}
