/** The only code that knows the JDK's internals. */
@NullMarked
package io.gmp.internal.jdk;

import org.jspecify.annotations.NullMarked;
