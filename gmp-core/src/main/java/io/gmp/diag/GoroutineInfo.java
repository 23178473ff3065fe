package io.gmp.diag;

import io.gmp.Goroutine;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * One goroutine as it was seen. This keeps nothing of the goroutine's alive, and its {@code
 * toString()} is the goroutine's paragraph in a dump.
 */
public sealed interface GoroutineInfo permits SnapshotInfo {
  /** {@return the same as {@link Goroutine#id}} */
  long id();

  /** {@return the name given at the spawn or by {@link Thread#setName}, or the empty string} */
  String name();

  /** {@return the {@link Thread#threadId} of the thread that it runs on, or 0 before its start} */
  long threadId();

  /** {@return its labels from {@link io.gmp.Go#withLabel}, by key; unmodifiable} */
  Map<String, String> labels();

  /**
   * {@return the name of its {@link io.gmp.Lane}, which is {@code default} outside any other} While
   * it waits in {@code lane admission}, that is the lane that it waits for.
   */
  String lane();

  /** {@return the state, which for a proven leak is {@code WAITING}} */
  Goroutine.State state();

  /**
   * {@return what it waits in, or the empty string} Reasons are Go's, such as {@code chan receive}
   * and {@code sync.Mutex.Lock}, or else {@code join}, {@code lane admission}, {@code
   * synchronized}, {@code Object.wait} and {@code LockSupport.park}.
   */
  String waitReason();

  /**
   * {@return the class of the JDK object that it waits for, or the empty string} That is a name
   * such as {@code ReentrantLock} or {@code CompletableFuture}, or the full one of a monitor's
   * class.
   */
  String waitsFor();

  /** {@return the id of this scheduler's goroutine that holds what it waits for, or else 0} */
  long ownerId();

  /** {@return how long it had waited or been without a P, to about 0.2 s; zero before its start} */
  Duration waitTime();

  /** {@return the id of the goroutine that spawned it, or 0 if none of this scheduler's did} */
  long parentId();

  /**
   * {@return the class that its body was written in, or the empty string} Until it starts, a task
   * in a wrapper such as {@code FutureTask} has the wrapper's class.
   */
  String createdBy();

  /** {@return its frames without the scheduler's, innermost first; empty if it has not started} */
  List<StackTraceElement> stackTrace();
}
