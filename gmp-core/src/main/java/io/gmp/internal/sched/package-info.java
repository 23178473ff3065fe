/**
 * The kernel: what runs at every spawn, switch and exit. It imports nothing above it, and is
 * exported to nobody. A member is public only if another layer of gmp-core needs it.
 *
 * <h2>Terms</h2>
 *
 * <dl>
 *   <dt>G, M, P
 *   <dd>As in Go: a goroutine, a platform thread, and the right to run goroutines.
 *   <dt>stack
 *   <dd>The virtual thread that a started G runs on. It is <em>mounted</em> while an M runs it.
 *   <dt>plain thread
 *   <dd>Any thread that is not running a goroutine.
 *   <dt>runtime code
 *   <dd>Code that the scheduler itself runs: on an M between two goroutines, inside a {@link
 *       Guard}, on sysmon, or in a timer. It may wake and spawn goroutines. It must not block,
 *       reach a safe point, run user code, or take a monitor that an unmounted goroutine could
 *       hold.
 *   <dt>a P's owner
 *   <dd>The M that holds the P and is inside its guard, or whoever is passing the P to another M.
 *   <dt>safe point
 *   <dd>A place where a goroutine yields if it has been asked to; see {@link SafePoint}.
 *   <dt>hog
 *   <dd>A goroutine that computes for a whole time slice.
 *   <dt>overrun
 *   <dd>A hog that reached no safe point, lost its P, and goes on computing without one.
 *   <dt>spinner
 *   <dd>An M that has a P and is looking for work.
 *   <dt>runnext chain
 *   <dd>Goroutines that wake each other in turn through runnext, and so share one slice.
 * </dl>
 *
 * <h2>Reading order</h2>
 *
 * <ol>
 *   <li>The model: {@link G}, {@link M}, {@link P}, and the {@link Engine} that wires the parts.
 *   <li>A spawn. {@link Spawner} puts the G in a {@link RunQueue} and tells {@link Idle}. An M
 *       takes it in {@link FindRunnable} and mounts a {@link Stack}, whose {@link BodyLoop} runs
 *       it.
 *   <li>A wake-up. The waker calls {@link Stack#unpark}, and {@link Ready} queues the G.
 *   <li>A blocked thread. Its P goes to another M through {@link Guard} and {@link Handoff}.
 *   <li>A long computation. Sysmon ends the slice, the G yields at a {@link SafePoint}, and {@link
 *       Fairness} says when it runs again.
 *   <li>Time and sockets. Busy Ms look at {@link Timers} and {@link Netpoll} as they search, and
 *       one idle M, the {@link IdleWatcher}, waits for both.
 *   <li>The layers above take part through {@link Probe}, {@link Simulator} and {@link
 *       SysmonSignal}.
 * </ol>
 */
@NullMarked
package io.gmp.internal.sched;

import org.jspecify.annotations.NullMarked;
