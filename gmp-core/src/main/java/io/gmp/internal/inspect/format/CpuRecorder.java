package io.gmp.internal.inspect.format;

import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.Labels;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordedMethod;
import jdk.jfr.consumer.RecordedStackTrace;
import jdk.jfr.consumer.RecordingFile;
import org.jspecify.annotations.Nullable;

/** Records a CPU profile of the whole JVM, from JDK Flight Recorder's execution samples. */
public final class CpuRecorder implements Recorder {
  private static final String SAMPLE = "jdk.ExecutionSample";

  /** Past this JFR drops the oldest samples. */
  private static final long MAX_BYTES = 256 << 20;

  private final Recording recording = new Recording();
  private final long periodNanos;
  private final Instant began;
  private final long beganAt;
  private @Nullable Samples last;

  /** Starts sampling. */
  public CpuRecorder(Duration period) {
    periodNanos = period.toNanos();
    recording.setName("gmp CPU profile");
    recording.setMaxSize(MAX_BYTES);
    recording.enable(SAMPLE).withPeriod(period);
    recording.start();
    began = Instant.now();
    beganAt = Clock.now();
  }

  @Override
  public synchronized Samples samples() {
    return last != null ? last : read(Clock.now() - beganAt);
  }

  @Override
  public synchronized void stop() {
    if (last == null) {
      long nanos = Clock.now() - beganAt;
      last =
          new Samples(Samples.Kind.CPU, periodNanos, began, nanos, List.of()); // If reading fails.
      try (recording) {
        recording.stop();
        last = read(nanos);
      }
    }
  }

  private Samples read(long nanos) {
    boolean interrupted = Thread.interrupted(); // JFR copies through channels, which that closes.
    try {
      Path file = Files.createTempFile("gmp-cpu", ".jfr");
      try {
        recording.dump(file);
        return new Samples(Samples.Kind.CPU, periodNanos, began, nanos, tally(file).stacks());
      } finally {
        Files.delete(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read the CPU profile's samples from JFR", e);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private Tally tally(Path file) throws IOException {
    Tally tally = new Tally();
    try (RecordingFile events = new RecordingFile(file)) {
      while (events.hasMoreEvents()) {
        RecordedEvent event = events.readEvent();
        RecordedStackTrace trace = event.getStackTrace();
        if (trace != null && event.getEventType().getName().equals(SAMPLE)) {
          tally.add(framesOf(trace), "", Labels.NONE, 1, periodNanos);
        }
      }
    }
    return tally;
  }

  /** The scheduler's own frames stay: time in them is time spent. */
  private static List<StackTraceElement> framesOf(RecordedStackTrace trace) {
    List<StackTraceElement> frames = new ArrayList<>();
    for (RecordedFrame frame : trace.getFrames()) {
      RecordedMethod method = frame.getMethod();
      if (!method.isHidden()) {
        String type = method.getType().getName();
        frames.add(new StackTraceElement(type, method.getName(), null, frame.getLineNumber()));
      }
    }
    return frames;
  }
}
