package io.gmp.sim;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.inspect.GoroutineSnapshot;
import io.gmp.internal.inspect.Inspector;
import io.gmp.internal.jdk.ThreadInsight;
import io.gmp.internal.monitor.Shutdown;
import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.G;
import io.gmp.internal.sched.Stack;
import io.gmp.internal.wait.WaitReason;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The goroutines of a {@link SimulatedEngine}, to be looked at between two steps or cleared away.
 * Unless it says otherwise, a method is for that engine's M.
 */
final class SimulatedGoroutines {
  private final Engine engine;

  SimulatedGoroutines(Engine engine) {
    this.engine = engine;
  }

  /** Returns how many goroutines have been spawned and have not finished. */
  long liveCount() {
    return engine.goroutines().live();
  }

  /** Returns the live goroutines that have started, by id. */
  List<G> started() {
    List<G> started = new ArrayList<>();
    for (Stack stack : engine.stacks().snapshot()) {
      G g = stack.goroutine();
      if (g != null) {
        started.add(g);
      }
    }
    started.sort(Comparator.comparingLong(G::id));
    return started;
  }

  /** Returns the thread of a goroutine that has started and not finished. */
  static Thread threadOf(G g) {
    return requireNonNull(threadIfAny(g));
  }

  /** Any thread. Returns a goroutine's thread, unless it has yet to start or has finished. */
  static @Nullable Thread threadIfAny(G g) {
    Stack stack = g.stack();
    return stack == null ? null : stack.thread();
  }

  /** Returns why a goroutine waits, which must be in gmp. */
  static WaitReason reasonOf(G g) {
    return requireNonNull(WaitReason.of(requireNonNull(g.stack())));
  }

  /** Any thread. Returns the live goroutines, with the frames of that many of each kind. */
  List<GoroutineSnapshot> census(int readsPerKind) {
    return Inspector.of(engine).census(readsPerKind);
  }

  /** Cancels every goroutine, including those still to start or to be spawned. */
  void cancelAll() {
    started().forEach(G::cancel); // By id: the registry's order depends on the JVM's thread ids.
    Shutdown.cancelAll(engine);
  }

  /** Lets the garbage collector have the goroutines that will never run again. */
  void abandonRest() {
    started().forEach(g -> ThreadInsight.untrack(threadOf(g)));
  }
}
