/** Counts what Ps do to each other, since few cores cannot show how it scales. */
@NullMarked
package io.gmp.bench.traffic;

import org.jspecify.annotations.NullMarked;
