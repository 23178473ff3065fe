/** Locks. */
@NullMarked
package io.gmp.bench.sync;

import org.jspecify.annotations.NullMarked;
