/** Timers and the heap that each P keeps them in. */
@NullMarked
package io.gmp.internal.timer;

import org.jspecify.annotations.NullMarked;
