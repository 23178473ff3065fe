/** Jetty on gmp, on virtual threads and on its own pool, loaded by wrk over loopback. */
@NullMarked
package io.gmp.bench.server;

import org.jspecify.annotations.NullMarked;
