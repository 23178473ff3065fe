/** What the engine asks of a network poller, and what it offers one. gmp-netpoll implements it. */
@NullMarked
package io.gmp.internal.poll;

import org.jspecify.annotations.NullMarked;
