/** What becomes of other work beside code that computes or blocks, and what weaving costs. */
@NullMarked
package io.gmp.bench.preempt;

import org.jspecify.annotations.NullMarked;
