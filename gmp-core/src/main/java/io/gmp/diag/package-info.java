/**
 * Statistics, dumps, leak checks, profiles and traces. Start at {@link io.gmp.diag.Diagnostics}.
 */
@NullMarked
package io.gmp.diag;

import org.jspecify.annotations.NullMarked;
