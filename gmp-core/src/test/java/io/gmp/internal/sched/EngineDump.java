package io.gmp.internal.sched;

import java.util.Arrays;
import java.util.List;

/** Describes every engine that has an M, for a test that hangs. */
public final class EngineDump {
  private static final int MAX_STACKS = 20;
  private static final int MAX_FRAMES = 14;

  private EngineDump() {}

  public static String ofAll(Thread test) {
    StringBuilder out = new StringBuilder();
    trace(out, "test thread", test);
    List<M> ms =
        Thread.getAllStackTraces().keySet().stream()
            .filter(M.class::isInstance)
            .map(M.class::cast)
            .toList();
    ms.stream().map(m -> m.engine).distinct().forEach(engine -> describe(out, engine));
    for (M m : ms.subList(0, Math.min(ms.size(), MAX_STACKS))) {
      trace(out, m.getName() + " lost=" + m.guard.isLost() + " spinning=" + m.spinning, m);
    }
    return out.toString();
  }

  private static void describe(StringBuilder out, Engine engine) {
    out.append(
        String.format(
            "%s: live=%d idleprocs=%d spinning=%d threads=%d  global=%d%n",
            engine.config.name(),
            engine.goroutines.live(),
            engine.idle.procs(),
            engine.idle.spinners(),
            engine.threads.count(),
            engine.global.size()));
    for (P p : engine.procs.inUse()) {
      out.append(
          String.format(
              "  P%d: m=%s ring=%d runnext=%b timers=%d%n",
              p.id, p.m, p.queue.size(), p.queue.hasNext(), p.timers.size()));
    }
    for (LaneState lane : engine.lanes.live().stream().limit(MAX_STACKS).toList()) {
      out.append(
          String.format(
              "  %s: goroutines=%d queued=%d computing=%d listed=%b%n",
              lane.settings, lane.goroutines(), lane.queue.size(), lane.computing, lane.listed));
    }
    int shown = 0;
    for (Stack stack : engine.stacks.snapshot()) {
      G g = stack.g;
      if (g != null && shown++ < MAX_STACKS) {
        trace(out, g + " [" + g.phase() + "]", stack.thread);
      }
    }
  }

  private static void trace(StringBuilder out, String title, Thread thread) {
    out.append(title).append(":\n");
    Arrays.stream(thread.getStackTrace())
        .limit(MAX_FRAMES)
        .forEach(frame -> out.append("    ").append(frame).append('\n'));
  }
}
