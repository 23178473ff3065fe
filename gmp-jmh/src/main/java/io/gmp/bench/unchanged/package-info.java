/** Programs that use only the JDK, on gmp beside the same source on plain virtual threads. */
@NullMarked
package io.gmp.bench.unchanged;

import org.jspecify.annotations.NullMarked;
