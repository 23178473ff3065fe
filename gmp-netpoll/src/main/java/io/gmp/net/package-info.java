/** TCP, UDP and Unix domain sockets in blocking style, as in Go's net package. */
@NullMarked
package io.gmp.net;

import org.jspecify.annotations.NullMarked;
