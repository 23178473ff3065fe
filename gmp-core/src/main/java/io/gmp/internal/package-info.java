/** What the public packages share, and their one door to what {@code io.gmp} hides. */
@NullMarked
package io.gmp.internal;

import org.jspecify.annotations.NullMarked;
