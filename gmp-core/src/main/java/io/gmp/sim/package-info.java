/** Tests concurrent code in virtual time, under schedules that a seed decides and replays. */
@NullMarked
package io.gmp.sim;

import org.jspecify.annotations.NullMarked;
