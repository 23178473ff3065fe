/**
 * The debug server. {@link WebServer} speaks HTTP, {@link Routes} lists what can be asked, and the
 * page is in this package's resources.
 */
@NullMarked
package io.gmp.internal.inspect.web;

import org.jspecify.annotations.NullMarked;
