import org.jspecify.annotations.NullMarked;

/** Go's G/M/P scheduler for the JVM. Start at {@link io.gmp.Go}. */
@NullMarked
// io.gmp.net is compiled later, and Micrometer has a module name but no descriptor.
@SuppressWarnings({"module", "requires-automatic"})
module io.gmp {
  requires static org.jspecify;
  requires static java.instrument;
  requires static java.management;
  requires static jdk.httpserver;
  requires static jdk.jfr;
  requires static micrometer.core;
  requires static org.junit.jupiter.api;
  requires static org.jctools.core; // The jar embeds a relocated copy.
  requires jdk.unsupported;

  exports io.gmp;
  exports io.gmp.chan;
  exports io.gmp.context;
  exports io.gmp.diag;
  exports io.gmp.sim;
  exports io.gmp.sync;
  exports io.gmp.time;
  exports io.gmp.internal.weave to
      java.instrument;
  exports io.gmp.internal.concurrent to
      io.gmp.net;
  exports io.gmp.internal.jdk to
      io.gmp.net;
  exports io.gmp.internal.poll to
      io.gmp.net;
  exports io.gmp.internal.timer to
      io.gmp.net;
  exports io.gmp.internal.wait to
      io.gmp.net;

  uses io.gmp.internal.poll.PollerProvider;
}
