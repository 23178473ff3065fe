/** Turns what the engine can tell of itself into dumps, profiles and trace files. */
@NullMarked
package io.gmp.internal.inspect.format;

import org.jspecify.annotations.NullMarked;
