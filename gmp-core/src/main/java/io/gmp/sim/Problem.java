package io.gmp.sim;

import io.gmp.internal.jdk.Log;
import io.gmp.internal.sched.G;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Why a run failed, in the words that the user reads.
 *
 * @param thrown what the user's code threw, if that is why
 * @param repeats whether the seed is sure to bring it back
 */
record Problem(String headline, @Nullable Throwable thrown, boolean repeats) {
  static String nameOf(@Nullable G g) {
    if (g == null) {
      return "a goroutine";
    }
    return "goroutine " + g.id() + (g.name().isEmpty() ? "" : " " + Log.quote(g.name()));
  }

  static Problem thrown(Throwable thrown, String thrower) {
    return new Problem(thrower + " threw " + thrown.getClass().getName(), thrown, true);
  }

  static Problem deadlock() {
    return found(
        "deadlock: all goroutines are blocked, and no timer is pending"
            + " (a simulation does not wait for outside threads)");
  }

  static Problem leftOver(long count) {
    return found(
        "leak: "
            + count
            + (count == 1 ? " goroutine" : " goroutines")
            + " left over, still blocked after the body has returned");
  }

  static Problem tooManySteps(long limit) {
    return found(
        "step limit of "
            + limit
            + " reached: a livelock, or polling for something that needs time to pass"
            + " (Simulation.maxSteps raises the limit)");
  }

  static Problem contendedMonitor(
      G g, @Nullable Object monitor, @Nullable G holder, boolean cycle) {
    String type = monitor == null ? "Object" : monitor.getClass().getName();
    String wait =
        "waits to enter synchronized on a " + type + ", a contended monitor that " + nameOf(holder);
    return cycle
        ? found("deadlock: " + nameOf(g) + " " + wait + " holds while it waits for another")
        : found(cannotReplay(nameOf(g) + " " + wait + " holds while blocked; use a Mutex"));
  }

  static Problem breaksReplay(G g, String action, String instead) {
    return new Problem(cannotReplay(nameOf(g) + " " + action + "; use " + instead), null, false);
  }

  static Problem missedFutureTimeout(G g) {
    return breaksReplay(
        g,
        "waits for a CompletableFuture whose orTimeout or completeOnTimeout counts real time, and"
            + " virtual time has passed it",
        "a context's deadline");
  }

  static Problem tooDeepToWait(@Nullable G g) {
    return found(
        nameOf(g)
            + " waits under a stack too deep to leave the simulation's only thread, so nothing else"
            + " can run; use fewer frames, or a larger -XX:G1HeapRegionSize");
  }

  static Problem pinnedWait(@Nullable G g) {
    return found(
        nameOf(g)
            + " waits inside synchronized, where on JDK 21 it keeps the"
            + " simulation's only thread, so nothing else can run; use a Mutex, or JDK 25");
  }

  static Problem wokenFromOutside(G g, @Nullable Thread waker) {
    String who = waker == null ? "" : " " + Log.quote(waker.getName());
    String headline = nameOf(g) + " had a wake-up from an outside thread" + who;
    return new Problem(cannotReplay(headline), null, false);
  }

  static Problem spawnedFromOutside() {
    return new Problem(cannotReplay("an outside thread has spawned a goroutine"), null, false);
  }

  static Problem stalled(@Nullable G g, Duration limit) {
    return new Problem(
        nameOf(g)
            + " has not come to a gmp call for "
            + limit.toMillis()
            + " ms of real time: it spins in code that is not woven, or blocks the simulation's"
            + " only thread (Simulation.maxStepTime raises the limit)",
        null,
        false);
  }

  private static Problem found(String headline) {
    return new Problem(headline, null, true);
  }

  private static String cannotReplay(String what) {
    return "cannot be replayed: " + what;
  }
}
