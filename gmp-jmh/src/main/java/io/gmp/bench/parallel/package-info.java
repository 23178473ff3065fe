/** Parallel and the executor, beside ForkJoinPool, parallel streams and virtual threads. */
@NullMarked
package io.gmp.bench.parallel;

import org.jspecify.annotations.NullMarked;
