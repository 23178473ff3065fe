/** Programs shaped like applications, each written for gmp, for virtual threads and in Go. */
@NullMarked
package io.gmp.bench.workloads;

import org.jspecify.annotations.NullMarked;
