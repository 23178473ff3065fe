/**
 * The engine. A {@link G} is a goroutine, an {@link M} a platform thread, and a {@link P} the right
 * to run goroutines. A started G runs on a {@link Stack}, which is a virtual thread. An {@link
 * Engine} holds the parts of one scheduler.
 *
 * <p>Read in this order:
 *
 * <ol>
 *   <li>A spawn. {@link Spawner} puts the G in a {@link RunQueue} and tells {@link Idle}. An M
 *       finds it by {@link Search} and lends it a stack, where its {@link Lifecycle} runs.
 *   <li>A wait. A {@link Waiter} joins a list and {@link Park}s. Its waker calls {@link
 *       Stack#unpark}, and {@link Engine#ready} puts the G in the waker's runnext.
 *   <li>A blocked thread. {@link Syscall} gives the P up, or {@link Sysmon}'s {@link Retaker} takes
 *       it through the M's {@link Guard}. {@link Handoff} passes it on.
 *   <li>A long computation. The retaker ends the slice, the G gives way in {@link Preemption}, and
 *       {@link Fairness} says when it runs again.
 *   <li>Time and sockets. Busy Ms look at {@link Timers} and {@link Netpoll} as they search, and
 *       one idle M, the {@link Watcher}, waits for both.
 *   <li>Ms come from {@link Threads}, Ps from {@link Resize}, and {@link Shutdown} ends them all.
 * </ol>
 *
 * <p>Two groups are here only because they need the engine's fields. Scheduling can be read without
 * them:
 *
 * <ul>
 *   <li>Diagnostics ask an {@link Inspector}, which has {@link Census}, {@link GaugeReader} and
 *       {@link LeakProof}, or listen as a {@link Probe}: {@link Tracer} and the two samplers. The
 *       engine calls {@link Probes}, {@link FlightEvents} and {@link Suspect}.
 *   <li>A simulation drives a {@link SimulatedEngine}, with its {@link SimulatedGoroutines} and
 *       {@link Intrusions}. The engine calls {@link Simulator}.
 * </ul>
 */
@NullMarked
package io.gmp.internal.sched;

import org.jspecify.annotations.NullMarked;
