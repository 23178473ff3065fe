/** gmp with other software. The module is all tests; javac wants a main output directory. */
@NullMarked
package io.gmp.apps;

import org.jspecify.annotations.NullMarked;
