/** How {@code Parallel} splits work: {@link Forks} for two halves, {@link Loop} for a range. */
@NullMarked
package io.gmp.internal.parallel;

import org.jspecify.annotations.NullMarked;
