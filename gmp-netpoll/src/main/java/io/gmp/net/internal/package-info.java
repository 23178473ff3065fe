/** The poller, and the way a thread waits for it. Not exported. */
@NullMarked
package io.gmp.net.internal;

import org.jspecify.annotations.NullMarked;
