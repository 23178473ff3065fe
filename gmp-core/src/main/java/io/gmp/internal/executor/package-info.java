/** What the executors keep of their tasks. */
@NullMarked
package io.gmp.internal.executor;

import org.jspecify.annotations.NullMarked;
