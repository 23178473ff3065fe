/** The scheduler itself: spawning, yielding, waking, parking and idling. */
@NullMarked
package io.gmp.bench.sched;

import org.jspecify.annotations.NullMarked;
