package io.gmp.internal.inspect.format;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.inspect.Inspector;
import io.gmp.internal.inspect.Tracer;
import io.gmp.internal.sched.Clock;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One execution trace, and the thread that streams it. The scheduler never waits for that thread: a
 * slow stream costs events, and one that fails ends the trace.
 */
public final class TraceSession implements Closeable {
  private static final long PAUSE_NANOS = 20_000_000;

  /** Opens the stream, once it is certain that the trace can begin. */
  public interface Destination {
    /** Returns a stream that the session will close. */
    OutputStream open() throws IOException;
  }

  private final Inspector inspector;
  private final Tracer tracer;
  private final long maxBytes;
  private final Runnable lastAct = this::finish;

  /** Completed by the writer, with what went wrong if anything did. */
  private final CompletableFuture<@Nullable Throwable> ended = new CompletableFuture<>();

  private volatile @Nullable Thread writer;
  private volatile boolean ending;

  private TraceSession(Inspector inspector, Tracer tracer, long maxBytes) {
    this.maxBytes = maxBytes;
    this.inspector = inspector;
    this.tracer = tracer;
  }

  /**
   * Starts a trace, which ends at {@link #close}, with the scheduler, or soon after it has passed
   * {@code maxBytes}.
   *
   * @throws IllegalStateException if the scheduler is being traced already
   */
  public static TraceSession start(Inspector inspector, Destination destination, long maxBytes)
      throws IOException {
    Tracer tracer = Tracer.reserve(inspector);
    try {
      TraceSession session = new TraceSession(inspector, tracer, maxBytes);
      session.begin(destination.open());
      return session;
    } catch (IOException | RuntimeException | Error e) {
      tracer.stop();
      throw e;
    }
  }

  private void begin(OutputStream out) {
    ChromeTrace trace = new ChromeTrace(out, Clock.now());
    tracer.start();
    writer = inspector.start(() -> ended.complete(write(trace, out)), "-trace");
    if (!inspector.atTermination(lastAct)) {
      finish();
    } else if (ended.isDone()) {
      inspector.forget(lastAct);
    }
  }

  private @Nullable Throwable write(ChromeTrace trace, OutputStream out) {
    try (out) {
      try {
        trace.begin(inspector.name(), inspector.gauges().procs().size());
        while (!ending && trace.bytes() < maxBytes) {
          if (!drain(trace)) {
            trace.flush();
            Thread.interrupted();
            LockSupport.parkNanos(PAUSE_NANOS);
          }
        }
        drain(trace); // Makes room for the stretches that are still open.
      } finally {
        tracer.stop();
      }
      drain(trace);
      trace.end();
      return null;
    } catch (IOException | RuntimeException | Error e) {
      if (!ending) {
        inspector.warn("is no longer being traced", e);
      }
      return e;
    } finally {
      inspector.forget(lastAct);
    }
  }

  private boolean drain(ChromeTrace trace) throws IOException {
    boolean hurry = tracer.drainTo(trace);
    trace.noteDropped(tracer.dropped(), Clock.now());
    return hurry;
  }

  private @Nullable Throwable finish() {
    ending = true;
    LockSupport.unpark(writer);
    return ended.join();
  }

  /** Waits for at most {@code limit}, and returns whether the trace has ended by itself. */
  public boolean awaitEnd(Duration limit) throws InterruptedException {
    return requireNonNull(writer).join(limit);
  }

  /** Returns how many events have been dropped because the stream did not keep up. */
  public long dropped() {
    return tracer.dropped();
  }

  /**
   * Ends the trace, and returns when the stream is complete and closed.
   *
   * @throws IOException if the trace is incomplete because the stream failed
   */
  @Override
  public void close() throws IOException {
    Throwable failure = finish();
    if (failure != null) {
      throw new IOException("the trace is incomplete: " + failure.getMessage(), failure);
    }
  }
}
