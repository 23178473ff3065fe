/**
 * What watches over the kernel from outside it. {@link Sysmon} is the thread, and {@link Retaker}
 * its view of the running Ps. {@link Resize} changes their number, and {@link Shutdown} ends them.
 */
@NullMarked
package io.gmp.internal.monitor;

import org.jspecify.annotations.NullMarked;
