/**
 * How goroutines and plain threads wait: a {@link Waiter} joins a queue and {@link Park}s.
 * Channels, locks, joins and sockets all use it. It is also all that gmp-netpoll sees of the
 * kernel.
 */
@NullMarked
package io.gmp.internal.wait;

import org.jspecify.annotations.NullMarked;
