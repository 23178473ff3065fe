/** Go's channels and {@code select}: {@link Chan} and {@link Select}. */
@NullMarked
package io.gmp.chan;

import org.jspecify.annotations.NullMarked;
