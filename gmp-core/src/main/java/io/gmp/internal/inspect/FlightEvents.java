package io.gmp.internal.inspect;

import io.gmp.internal.jdk.VirtualThreads;
import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.G;
import io.gmp.internal.sched.Labels;
import io.gmp.internal.sched.M;
import io.gmp.internal.sched.P;
import io.gmp.internal.sched.Probe;
import java.util.concurrent.atomic.AtomicInteger;
import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import org.jspecify.annotations.Nullable;

/**
 * Tells JDK Flight Recorder of hand-offs, overruns, the thread cap and labels. The events' classes
 * load only once something else has started JFR, and nothing here needs the module to be present.
 * An event that finds no memory, or a class broken by the lack of it, is dropped.
 */
public final class FlightEvents extends Probe {
  /** Not set by a class initialiser, which a full heap would leave broken for good. */
  private static volatile @Nullable Boolean present;

  /** How many CPU profiles want the {@link LabelLog}. */
  static final AtomicInteger LABEL_READERS = new AtomicInteger();

  private final Engine engine;

  /** Creates the probe, and loads now what sysmon would otherwise have to. */
  public FlightEvents(Engine engine) {
    this.engine = engine;
    mayBeRecording();
  }

  @Override
  protected boolean watchesSwitches() {
    return false;
  }

  private static boolean mayBeRecording() {
    try {
      Boolean known = present;
      if (known == null) {
        known = ModuleLayer.boot().findModule("jdk.jfr").isPresent();
        present = known;
      }
      return known && FlightRecorder.isInitialized();
    } catch (OutOfMemoryError | LinkageError e) {
      return false;
    }
  }

  @Override
  protected void handedOff(M m, P p, M.@Nullable Loss why) {
    G g = m.goroutine();
    if (g == null || !mayBeRecording()) {
      return;
    }
    VirtualThreads.pin(); // JFR takes monitors, and the caller must stay on its M.
    try {
      if (why == M.Loss.OVERRUN) {
        Overrun.record(m, p, g);
      } else {
        HandOff.record(m, p, g, why == null);
      }
    } catch (OutOfMemoryError | LinkageError e) {
      // The hand-off has happened, and its caller must go on.
    } finally {
      VirtualThreads.unpin();
    }
  }

  @Override
  protected void labelled(G g) {
    if (LABEL_READERS.get() > 0) {
      log(g.labels());
    }
  }

  @Override
  protected void labelledBodyEnded() {
    if (LABEL_READERS.get() > 0) {
      log(Labels.NONE);
    }
  }

  private static void log(Labels labels) {
    try {
      LabelLog.write(Thread.currentThread(), labels, LabelLog.NOW);
    } catch (OutOfMemoryError | StackOverflowError | LinkageError e) {
      // The goroutine must go on. Its next samples have the labels from before.
    }
  }

  @Override
  protected void starved() {
    try {
      if (mayBeRecording()) {
        ThreadCap.record(engine);
      }
    } catch (OutOfMemoryError | LinkageError e) {
      // Drop the event: the caller must go on to run the work that waits.
    }
  }

  @Category("gmp")
  @StackTrace(false)
  abstract static class Loss extends Event {
    @Label("Scheduler")
    @Nullable String scheduler;

    @Label("P")
    int proc;

    @Label("Goroutine")
    long goroutine;

    @Label("Goroutine Name")
    @Nullable String goroutineName;

    @Label("M")
    @Nullable Thread carrier;

    final void describe(M m, P p, G g) {
      scheduler = m.engine().config().name();
      proc = p.id();
      goroutine = g.id();
      goroutineName = g.name();
      carrier = m;
    }
  }

  @Name("io.gmp.HandOff")
  @Label("Hand-off")
  @Description("A goroutine blocked its thread, and its P was passed on")
  static final class HandOff extends Loss {
    @Label("Announced")
    @Description("Whether the goroutine gave the P up itself, before sysmon had to take it")
    boolean announced;

    static void record(M m, P p, G g, boolean announced) {
      HandOff event = new HandOff();
      event.describe(m, p, g);
      event.announced = announced;
      event.commit();
    }
  }

  @Name("io.gmp.Overrun")
  @Label("Overrun")
  @Description("A goroutine computed for two slices with no safe point, and goes on without a P")
  static final class Overrun extends Loss {
    static void record(M m, P p, G g) {
      Overrun event = new Overrun();
      event.describe(m, p, g);
      event.commit();
    }
  }

  @Name("io.gmp.ThreadCap")
  @Label("Thread Cap")
  @Description("Work waits because the scheduler can start no more threads")
  @Category("gmp")
  @StackTrace(false)
  static final class ThreadCap extends Event {
    @Label("Scheduler")
    @Nullable String scheduler;

    @Label("Threads")
    int threads;

    @Label("Maximum Threads")
    int maxThreads;

    static void record(Engine engine) {
      ThreadCap event = new ThreadCap();
      event.scheduler = engine.config().name();
      event.threads = engine.threads().count();
      event.maxThreads = engine.config().maxThreads();
      event.commit();
    }
  }
}
