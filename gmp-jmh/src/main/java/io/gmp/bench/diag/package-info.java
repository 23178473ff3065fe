/** What dumps, leak checks, profiles and traces cost. */
@NullMarked
package io.gmp.bench.diag;

import org.jspecify.annotations.NullMarked;
