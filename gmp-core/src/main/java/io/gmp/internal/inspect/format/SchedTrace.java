package io.gmp.internal.inspect.format;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.gmp.internal.inspect.Gauges;
import io.gmp.internal.inspect.Gauges.Machine;
import io.gmp.internal.inspect.Gauges.Proc;
import io.gmp.internal.inspect.GoroutineSnapshot;
import io.gmp.internal.inspect.Inspector;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The lines of Go's {@code schedtrace} and {@code scheddetail}. Fields that gmp has no counterpart
 * of are printed with their resting values, so that tools for Go's format can read the lines.
 */
public final class SchedTrace {
  private SchedTrace() {}

  /** Returns the one-line summary, with no line break. */
  public static String summary(Inspector inspector) {
    Gauges gauges = inspector.gauges();
    StringBuilder out = head(gauges).append(" [ ");
    gauges.procs().forEach(proc -> out.append(proc.ring()).append(' '));
    out.append("] schedticks=[ ");
    gauges.procs().forEach(proc -> out.append(proc.slices()).append(' '));
    return out.append(']').toString();
  }

  /** Returns a summary and a line for each P, M and G, with no line break at the end. */
  public static String detail(Inspector inspector) {
    Gauges gauges = inspector.gauges();
    List<Machine> machines = inspector.machines();
    StringBuilder out = head(gauges).append(" gcwaiting=false nmidlelocked=");
    out.append(machines.stream().filter(m -> m.locked() && m.proc() == Gauges.NONE).count());
    out.append(" stopwait=0 sysmonwait=false");
    gauges.procs().forEach(proc -> append(out, proc));
    Map<Long, Machine> byGoroutine = new HashMap<>();
    for (Machine machine : machines) {
      append(out, machine);
      byGoroutine.put(machine.goroutine(), machine);
    }
    for (GoroutineSnapshot g : inspector.census(0)) {
      Machine m = byGoroutine.get(g.id());
      out.append("\n  G").append(g.id()).append(": status=").append(status(g));
      out.append('(').append(g.key().waitReason()).append(')');
      out.append(" m=").append(m == null ? "nil" : id(m.id()));
      out.append(" lockedm=").append(m == null || !m.locked() ? "nil" : id(m.id()));
    }
    return out.toString();
  }

  private static StringBuilder head(Gauges gauges) {
    StringBuilder out = new StringBuilder("SCHED ").append(NANOSECONDS.toMillis(gauges.time()));
    out.append("ms: gomaxprocs=").append(gauges.procs().size());
    out.append(" idleprocs=").append(gauges.idleProcs());
    out.append(" threads=").append(gauges.threads());
    out.append(" spinningthreads=").append(gauges.spinningThreads());
    out.append(" needspinning=0 idlethreads=").append(gauges.idleThreads());
    return out.append(" runqueue=").append(gauges.sharedQueue());
  }

  private static void append(StringBuilder out, Proc p) {
    out.append("\n  P").append(p.id());
    out.append(": status=").append(p.thread() == Gauges.NONE ? 0 : 1);
    out.append(" schedtick=").append(p.slices());
    out.append(" syscalltick=").append(p.handOffs());
    out.append(" m=").append(id(p.thread()));
    out.append(" runqsize=").append(p.ring());
    out.append(" gfreecnt=").append(p.freeStacks());
    out.append(" timerslen=").append(p.timers());
  }

  private static void append(StringBuilder out, Machine m) {
    out.append("\n  M").append(m.id()).append(": p=").append(id(m.proc()));
    out.append(" curg=").append(id(m.goroutine()));
    out.append(" mallocing=0 throwing=0 preemptoff= locks=0 dying=0");
    out.append(" spinning=").append(m.spinning());
    out.append(" blocked=").append(m.parked());
    out.append(" lockedg=").append(m.locked() ? id(m.goroutine()) : "nil");
  }

  private static int status(GoroutineSnapshot g) {
    return switch (g.key().phase()) {
      case IDLE -> 0;
      case RUNNABLE -> 1;
      case RUNNING -> 2;
      case SYSCALL -> 3;
      case WAITING -> 4;
      case DEAD -> 6;
    };
  }

  private static String id(long id) {
    return id == Gauges.NONE ? "nil" : Long.toString(id);
  }
}
