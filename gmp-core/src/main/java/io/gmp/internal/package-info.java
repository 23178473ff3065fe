/** What the public packages share, and their access to what {@code io.gmp} hides. */
@NullMarked
package io.gmp.internal;

import org.jspecify.annotations.NullMarked;
