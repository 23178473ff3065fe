/** Go's time package: the clock, timers and tickers. */
@NullMarked
package io.gmp.time;

import org.jspecify.annotations.NullMarked;
