/** What a simulation finds, and what it costs. */
@NullMarked
package io.gmp.bench.sim;

import org.jspecify.annotations.NullMarked;
