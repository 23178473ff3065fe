/** Runs the jcstress tests and the broken twins. All of it is test code, in src/test. */
@NullMarked
package io.gmp.stress;

import org.jspecify.annotations.NullMarked;
