/** The tree along which cancellation spreads. */
@NullMarked
package io.gmp.internal.cancel;

import org.jspecify.annotations.NullMarked;
