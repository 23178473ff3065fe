/** Runs benchmarks and measurements, and prints gmp's results as ratios to its peers'. */
@NullMarked
package io.gmp.bench.harness;

import org.jspecify.annotations.NullMarked;
