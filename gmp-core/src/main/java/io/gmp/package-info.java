/**
 * Goroutines and the schedulers that run them. Start at {@link Go}; build a {@link Lane} to isolate
 * a workload, and use {@link Parallel} to divide a computation.
 *
 * <p>These rules hold in all of gmp's packages:
 *
 * <ul>
 *   <li>Unless a method says otherwise, any thread may call it: a goroutine of any scheduler, a
 *       platform thread or a virtual one.
 *   <li>A call that throws {@link InterruptedException} has transferred and acquired nothing. If
 *       the transfer wins the race, the call returns and the interrupt flag stays set.
 *   <li>A null where none is allowed, a value out of range or a call at the wrong time throws
 *       {@link NullPointerException}, {@link IllegalArgumentException} or {@link
 *       IllegalStateException}.
 *   <li>Warnings go to the {@link System.Logger} {@code io.gmp}, and no goroutine keeps the JVM
 *       alive.
 * </ul>
 */
@NullMarked
package io.gmp;

import org.jspecify.annotations.NullMarked;
