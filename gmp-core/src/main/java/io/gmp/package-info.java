/** Goroutines and the schedulers that run them. */
@NullMarked
package io.gmp;

import org.jspecify.annotations.NullMarked;
