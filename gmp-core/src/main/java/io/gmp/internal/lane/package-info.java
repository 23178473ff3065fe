/** Admission to a lane: its limit on entries from outside, and the queue of those that wait. */
@NullMarked
package io.gmp.internal.lane;

import org.jspecify.annotations.NullMarked;
