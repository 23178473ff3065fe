/** What lies under channels and select. Nothing here is a safe point unless it waits. */
@NullMarked
package io.gmp.internal.chan;

import org.jspecify.annotations.NullMarked;
