/**
 * What watches over the kernel from outside it. {@link Sysmon} is the thread, and {@link Retaker}
 * its view of the running Ps. {@link Resize} changes their number, and {@link Shutdown} ends them.
 *
 * <h2>Overload</h2>
 *
 * <p>A goroutine that cannot be preempted overruns, so that the others stay live. Each overrun is
 * one more thread and one more goroutine's memory. Five rules keep that punctual and small:
 *
 * <ol>
 *   <li><b>Finish before starting.</b> Starting a goroutine adds to the load, and finishing one
 *       takes from it. So a goroutine that is back from a blocking call joins the global queue's
 *       woken list, which Ps serve first. While hogs keep work waiting, so do all woken goroutines
 *       and timers' callbacks ({@link Overload}). Other work still gets regular turns.
 *   <li><b>A deadline takes effect where its timer fires,</b> and not behind the work that it
 *       should stop. The timer marks the context, and a thread that needs no P does the rest.
 *       Sysmon fires the timers of a P that is not moving ({@link Retaker}).
 *   <li><b>Sysmon keeps looking at an M that has no P.</b> The limit on overruns is about CPU, so
 *       an M counts for as long as it computes, however it lost its P ({@link MsWithoutP}).
 *   <li><b>Extra threads are cheap to have had.</b> A spare M ends within seconds, and its touched
 *       stack and native buffers go with it. Free stacks are bounded in bytes, and end as soon
 *       ({@link Scavenger}).
 *   <li><b>Overruns respect the heap.</b> An overrun lets one more goroutine start. While the heap
 *       is short, their number grows only slowly ({@link HeapRoom}). Woken goroutines do not wait
 *       for that, because the standby M runs them.
 * </ol>
 */
@NullMarked
package io.gmp.internal.monitor;

import org.jspecify.annotations.NullMarked;
