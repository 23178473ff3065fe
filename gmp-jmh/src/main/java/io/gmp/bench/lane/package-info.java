/** Lanes: what they cost, and how well they keep one kind of work from hurting another. */
@NullMarked
package io.gmp.bench.lane;

import org.jspecify.annotations.NullMarked;
