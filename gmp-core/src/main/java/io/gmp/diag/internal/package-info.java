/**
 * The debug server. {@link io.gmp.diag.internal.WebServer} speaks HTTP, {@link
 * io.gmp.diag.internal.Routes} lists what can be asked, and the page is in this package's
 * resources.
 */
@NullMarked
package io.gmp.diag.internal;

import org.jspecify.annotations.NullMarked;
