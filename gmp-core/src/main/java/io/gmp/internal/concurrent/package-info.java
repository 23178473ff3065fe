/** The runtime's lock, and what its lock-free classes share. */
@NullMarked
package io.gmp.internal.concurrent;

import org.jspecify.annotations.NullMarked;
