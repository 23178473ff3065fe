/**
 * Diagnostics. {@link Inspector} answers questions about an engine, and the probes listen to its
 * events. The values that they hand out keep no goroutine alive. The subpackage {@code format}
 * turns those into dumps, profiles and traces, and {@code web} serves them.
 */
@NullMarked
package io.gmp.internal.inspect;

import org.jspecify.annotations.NullMarked;
