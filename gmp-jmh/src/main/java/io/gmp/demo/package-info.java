/** The demo that {@code mvn -q -Pdemo} runs. */
@NullMarked
package io.gmp.demo;

import org.jspecify.annotations.NullMarked;
