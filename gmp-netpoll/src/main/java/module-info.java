import org.jspecify.annotations.NullMarked;

/** Sockets that gmp's scheduler polls itself. Start at {@link io.gmp.net.Net}. */
@NullMarked
module io.gmp.net {
  requires static org.jspecify;
  requires transitive io.gmp;
  requires org.jctools.core;

  exports io.gmp.net;

  provides io.gmp.internal.poll.PollerProvider with
      io.gmp.net.internal.SelectorPollers;
}
