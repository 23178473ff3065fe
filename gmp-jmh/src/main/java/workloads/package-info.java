/** Stands for a user's code. It lies outside {@code io.gmp}, which the weaver never touches. */
@NullMarked
package workloads;

import org.jspecify.annotations.NullMarked;
