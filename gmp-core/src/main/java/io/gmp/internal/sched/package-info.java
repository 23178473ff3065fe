/** The engine. {@link io.gmp.internal.sched.Engine} gives the vocabulary and a map. */
@NullMarked
package io.gmp.internal.sched;

import org.jspecify.annotations.NullMarked;
