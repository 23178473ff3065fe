/** The one door from the upper packages to what the public classes hide. */
@NullMarked
package io.gmp.internal;

import org.jspecify.annotations.NullMarked;
