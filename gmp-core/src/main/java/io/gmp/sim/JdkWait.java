package io.gmp.sim;

import io.gmp.internal.jdk.FrozenThread;
import io.gmp.internal.sched.G;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A wait that is not gmp's, told apart by the JDK frames on top of the goroutine. */
final class JdkWait {
  private final G g;
  private final FrozenThread thread;
  private final List<StackTraceElement> frames;

  JdkWait(G g) {
    this.g = g;
    thread = FrozenThread.of(SimulatedGoroutines.threadOf(g));
    frames = Arrays.stream(thread.frames()).takeWhile(Frames::isJdk).toList();
  }

  boolean isForMonitor() {
    return !isIn("java.lang.VirtualThread.park") && !isIn("java.lang.Object.wait");
  }

  @Nullable Object monitor() {
    return thread.blockedOn();
  }

  /** Returns why this wait cannot be simulated, or null for an untimed park. */
  @Nullable Problem problem() {
    if (isIn("sun.nio.ch.")) {
      return Problem.breaksReplay(g, "waits for a real socket in " + call(), "Net.pipe()");
    }
    if (isIn("java.lang.Thread.sleep")) {
      return Problem.breaksReplay(g, "sleeps in real time in Thread.sleep", "Go.sleep");
    }
    if (isIn("java.lang.Object.wait")) {
      return Problem.breaksReplay(g, "waits on a monitor in Object.wait", "a Mutex's Condition");
    }
    if (isIn("java.lang.VirtualThread.parkNanos")) {
      return Problem.breaksReplay(
          g, "is in a timed JDK wait, " + call(), "a timed wait of gmp's, or no timeout");
    }
    return null;
  }

  private boolean isIn(String prefix) {
    return frames.stream()
        .anyMatch(frame -> (frame.getClassName() + "." + frame.getMethodName()).startsWith(prefix));
  }

  /** The JDK method that the user's code called. */
  private String call() {
    StackTraceElement outermost = frames.getLast();
    String type = outermost.getClassName();
    return type.substring(type.lastIndexOf('.') + 1) + "." + outermost.getMethodName();
  }
}
