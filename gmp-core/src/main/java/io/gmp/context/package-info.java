/** Go's context package: cancellation, deadlines and values that follow a piece of work. */
@NullMarked
package io.gmp.context;

import org.jspecify.annotations.NullMarked;
