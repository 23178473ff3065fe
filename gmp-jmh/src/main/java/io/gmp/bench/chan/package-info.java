/** Channels, select and timers beside their peers. */
@NullMarked
package io.gmp.bench.chan;

import org.jspecify.annotations.NullMarked;
