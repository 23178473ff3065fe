package io.gmp.internal.poll;

import java.io.IOException;

/** The service that gmp-netpoll provides. It is looked up when a socket first has to wait. */
public interface PollerProvider {
  /** Returns a new poller for {@code owner}'s engine. */
  Poller open(PollerHost owner) throws IOException;
}
