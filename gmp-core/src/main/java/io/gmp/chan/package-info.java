/** Channels and select. */
@NullMarked
package io.gmp.chan;

import org.jspecify.annotations.NullMarked;
