/** Turns what the engine can tell of itself into dumps, profiles and trace files. */
@NullMarked
package io.gmp.internal.diag;

import org.jspecify.annotations.NullMarked;
