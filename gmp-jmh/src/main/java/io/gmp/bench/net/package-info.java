/** Servers under load from another process, over loopback. */
@NullMarked
package io.gmp.bench.net;

import org.jspecify.annotations.NullMarked;
