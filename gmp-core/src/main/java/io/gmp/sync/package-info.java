/** Go's sync package: ways for goroutines to wait for each other. */
@NullMarked
package io.gmp.sync;

import org.jspecify.annotations.NullMarked;
