package io.gmp.internal.inspect;

import static io.gmp.internal.inspect.TraceEvent.OUTSIDE;

import io.gmp.internal.concurrent.SpinLock;
import io.gmp.internal.jdk.Log;
import io.gmp.internal.jdk.VirtualThreads;
import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.G;
import io.gmp.internal.sched.Labels;
import io.gmp.internal.sched.M;
import io.gmp.internal.sched.Membership;
import io.gmp.internal.sched.P;
import io.gmp.internal.sched.Probe;
import io.gmp.internal.sched.Stack;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Records an execution trace in bounded memory, for one writer to {@link #drainTo drain}.
 *
 * <p>A stretch of running is one event, recorded at its end; until then its M's {@link Stretch}
 * holds it. Whoever takes a P from an M ends the stretch before passing the P on, so that the
 * stretches on a P's track never overlap.
 */
public final class Tracer extends Probe {
  private static final int TOTAL_EVENTS = 1 << 18;
  private static final int MIN_PAGE_EVENTS = 1 << 10;
  private static final int MAX_PAGE_EVENTS = 1 << 16;

  /** What an M is running. Its lock comes before a buffer's. */
  static final class Stretch extends SpinLock {
    /** 0 between two goroutines. */
    long goroutine;

    String name = "";
    String lane = "";
    Labels labels = Labels.NONE;
    long track;
    long began;
  }

  private final Inspector inspector;

  /**
   * One for each P, shared if there are more Ps than buffers, and a last one for the other tracks.
   */
  private final TraceBuffer[] buffers;

  /** Guards the writing of each M's trace state. */
  private final SpinLock enrolling = new SpinLock();

  private TraceBuffer.Page spare;
  private volatile boolean stopped;

  private Tracer(Inspector inspector) {
    this.inspector = inspector;
    buffers = new TraceBuffer[inspector.engine.maxProcs() + 1];
    int capacity = Math.clamp(TOTAL_EVENTS / buffers.length, MIN_PAGE_EVENTS, MAX_PAGE_EVENTS);
    for (int i = 0; i < buffers.length; i++) {
      buffers[i] = new TraceBuffer(capacity);
    }
    spare = new TraceBuffer.Page(capacity);
  }

  /**
   * Makes a new tracer the engine's only one, until {@link #stop}.
   *
   * @throws IllegalStateException if a trace is being taken already
   */
  public static Tracer reserve(Inspector inspector) {
    Tracer tracer = new Tracer(inspector);
    if (!inspector.tracer.compareAndSet(null, tracer)) {
      throw new IllegalStateException(
          "scheduler " + Log.quote(inspector.name()) + " is already being traced");
    }
    return tracer;
  }

  /** Begins to record, with a stretch for each goroutine that is running now. */
  public void start() {
    Census.initialize();
    inspector.engine.probes().attach(this);
    for (M m : inspector.ms()) {
      Stretch stretch = lockStretch(m);
      if (stretch != null) {
        G g = m.goroutine();
        if (g != null && stretch.goroutine == 0) {
          begin(stretch, m, g);
        }
        stretch.unlock();
      }
    }
  }

  /** Ends the recording and the stretches that are still open. What is buffered can be drained. */
  public void stop() {
    inspector.engine.probes().detach(this);
    enrolling.lock();
    stopped = true;
    enrolling.unlock();
    for (M m : inspector.ms()) {
      end(m, TraceEvent.RAN_ON, "");
      m.setTraceState(null);
    }
    inspector.tracer.compareAndSet(this, null);
  }

  /**
   * The writer only. Passes on what is buffered, and returns whether a buffer was over half full,
   * so that the next call should come soon.
   */
  public boolean drainTo(TraceEvent.Sink sink) throws IOException {
    boolean filling = false;
    for (TraceBuffer buffer : buffers) {
      spare = buffer.swap(spare);
      filling |= spare.drainTo(sink);
    }
    return filling;
  }

  /** Returns how many events have found no room. */
  public long dropped() {
    long dropped = 0;
    for (TraceBuffer buffer : buffers) {
      dropped += buffer.dropped();
    }
    return dropped;
  }

  @Override
  protected void spawned(G g) {
    instant(TraceEvent.CREATE, trackOf(ownM()), g.id(), g.parentId(), g.name(), "");
  }

  @Override
  protected void readied(G g) {
    M m = ownM();
    if (m == null ? inspector.engine.netpoll().isSysmonsPoll() : m.isPollingNetwork()) {
      instant(TraceEvent.NETPOLL, trackOf(m), g.id(), 0, "", "");
    } else if (m == null) {
      instant(TraceEvent.UNBLOCK, OUTSIDE, g.id(), 0, "", Thread.currentThread().getName());
    } else {
      // A goroutine that is ending has left its stack, but not its stretch.
      Stretch stretch = stretchOf(m);
      long waker = stretch == null ? 0 : stretch.goroutine;
      instant(TraceEvent.UNBLOCK, trackOf(m), g.id(), waker, "", waker == 0 ? "timer" : "");
    }
  }

  @Override
  protected void stole(P thief, P victim) {
    instant(TraceEvent.STEAL, thief.id(), 0, victim.id(), "", "");
  }

  @Override
  protected void runs(M m, G g) {
    Stretch stretch = lockStretch(m);
    if (stretch != null) {
      begin(stretch, m, g);
      stretch.unlock();
    }
  }

  @Override
  protected void unmounted(M m, Stack stack) {
    if (stack.goroutine() == null) {
      end(m, TraceEvent.RAN_TO_EXIT, "");
    } else if (stack.requeue() == Stack.Requeue.PREEMPTED) {
      end(m, TraceEvent.RAN_TO_PREEMPTION, "");
    } else if (stack.requeue() != null || VirtualThreads.hasYielded(stack.thread())) {
      end(m, TraceEvent.RAN_TO_YIELD, "");
    } else {
      end(m, TraceEvent.RAN_TO_BLOCK, Census.waitReasonOf(stack));
    }
  }

  @Override
  protected void finished(M m, G g) {
    end(m, TraceEvent.RAN_TO_EXIT, "");
  }

  @Override
  protected void labelled(G g) {
    M m = ownM();
    Stretch stretch = m == null ? null : lockStretch(m);
    if (stretch != null) {
      try {
        if (stretch.goroutine != 0 && !stretch.labels.equals(g.labels())) {
          move(stretch, stretch.track);
          stretch.labels = g.labels();
        }
      } finally {
        stretch.unlock();
      }
    }
  }

  @Override
  protected void lostP(M m, P p) {
    Stretch stretch = lockStretch(m);
    if (stretch != null) {
      if (stretch.goroutine != 0 && stretch.track == p.id()) {
        move(stretch, OUTSIDE + m.threadId());
      }
      String why = m.loss() == M.Loss.OVERRUN ? "overrun" : "blocked";
      instant(TraceEvent.HAND_OFF, p.id(), stretch.goroutine, 0, "", why);
      stretch.unlock();
    }
  }

  @Override
  protected void gotP(M m) {
    Stretch stretch = m.stack() == null ? null : lockStretch(m);
    if (stretch != null) {
      if (stretch.goroutine != 0) {
        move(stretch, trackOf(m));
      }
      stretch.unlock();
    }
  }

  private static void begin(Stretch stretch, M m, G g) {
    stretch.goroutine = g.id();
    stretch.name = g.name();
    Membership membership = g.membership();
    stretch.lane = membership == null ? "" : membership.lane().settings().name();
    stretch.labels = g.labels();
    stretch.track = trackOf(m);
    stretch.began = Clock.now();
  }

  private void move(Stretch stretch, long track) {
    stretch.began = record(stretch, TraceEvent.RAN_ON, "");
    stretch.track = track;
  }

  private void end(M m, TraceEvent kind, String reason) {
    Stretch stretch = stretchOf(m);
    if (stretch != null && stretch.goroutine != 0) {
      stretch.lock();
      if (stretch.goroutine != 0) {
        record(stretch, kind, reason);
        stretch.goroutine = 0;
      }
      stretch.unlock();
    }
  }

  /** Records the stretch so far, and returns the time. */
  private long record(Stretch stretch, TraceEvent kind, String reason) {
    long now = Clock.now();
    long began = stretch.began;
    bufferOf(stretch.track)
        .add(
            kind,
            stretch.track,
            began,
            stretch.goroutine,
            now - began,
            stretch.name,
            reason,
            stretch.lane,
            stretch.labels);
    return now;
  }

  private void instant(
      TraceEvent kind, long track, long goroutine, long number, String name, String reason) {
    bufferOf(track).add(kind, track, Clock.now(), goroutine, number, name, reason, "", Labels.NONE);
  }

  private TraceBuffer bufferOf(long track) {
    int last = buffers.length - 1;
    if (track < last) {
      return buffers[(int) track];
    }
    return buffers[track < OUTSIDE ? (int) track % last : last];
  }

  private @Nullable M ownM() {
    M m = M.current();
    return m != null && m.engine() == inspector.engine ? m : null;
  }

  private static long trackOf(@Nullable M m) {
    if (m == null) {
      return OUTSIDE;
    }
    P p = m.heldP();
    return p == null ? OUTSIDE + m.threadId() : p.id();
  }

  private static @Nullable Stretch stretchOf(M m) {
    return (Stretch) m.traceState();
  }

  /** Returns the M's stretch, locked, or null if there can be none. */
  private @Nullable Stretch lockStretch(M m) {
    Stretch known = stretchOf(m);
    Stretch stretch = known != null ? known : enrol(m);
    if (stretch != null) {
      stretch.lock();
    }
    return stretch;
  }

  private @Nullable Stretch enrol(M m) {
    enrolling.lock();
    try {
      if (!stopped && stretchOf(m) == null) {
        m.setTraceState(new Stretch());
      }
      return stopped ? null : stretchOf(m);
    } catch (OutOfMemoryError e) {
      return null;
    } finally {
      enrolling.unlock();
    }
  }
}
