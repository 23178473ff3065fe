package io.gmp.internal.inspect.format;

import io.gmp.internal.inspect.Inspector;
import io.gmp.internal.inspect.LabelLog;
import io.gmp.internal.sched.Clock;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Recording;
import org.jspecify.annotations.Nullable;

/** Records a CPU profile of the whole JVM with JDK Flight Recorder, for {@link CpuSamples}. */
final class CpuRecorder implements Recorder {
  /** Past this JFR drops the oldest samples. */
  private static final long MAX_BYTES = 1 << 30;

  private final Recording recording = new Recording();
  private final String type;
  private final long periodNanos;
  private final Instant began;
  private final long beganAt;
  private final Duration cpuBefore;
  private @Nullable Samples last;

  /** Starts taking samples of that {@code type}, with the labels of goroutines. */
  CpuRecorder(Inspector inspector, Duration period, String type) {
    this.type = type;
    periodNanos = period.toNanos();
    recording.setName("gmp CPU profile");
    recording.setMaxSize(MAX_BYTES);
    if (type.equals(CpuSamples.CPU_TIME)) {
      recording.enable(type).with("throttle", periodNanos + "ns").withStackTrace();
      recording.enable(CpuSamples.LOST);
    } else {
      recording.enable(type).withPeriod(period);
    }
    LabelLog.start(recording, inspector);
    began = Instant.now();
    beganAt = Clock.now();
    cpuBefore = processCpu();
  }

  /** Returns the best type of sample that this JVM can take. */
  static String bestType() {
    boolean timed =
        "Linux".equals(System.getProperty("os.name"))
            && FlightRecorder.getFlightRecorder().getEventTypes().stream()
                .anyMatch(type -> type.getName().equals(CpuSamples.CPU_TIME));
    return timed ? CpuSamples.CPU_TIME : CpuSamples.EXECUTION;
  }

  private static Duration processCpu() {
    return ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO);
  }

  @Override
  public synchronized Samples samples() {
    return last != null ? last : read(Clock.now() - beganAt, processCpu());
  }

  @Override
  public synchronized void stop() {
    if (last == null) {
      long nanos = Clock.now() - beganAt;
      Duration cpu = processCpu();
      last = samplesOf(nanos, List.of()); // The result if reading fails.
      try (recording) {
        try {
          recording.stop();
        } finally {
          LabelLog.stop();
        }
        last = read(nanos, cpu);
      }
    }
  }

  private Samples samplesOf(long nanos, List<Samples.Stack> stacks) {
    return new Samples(Samples.Kind.CPU, periodNanos, began, nanos, stacks);
  }

  private Samples read(long nanos, Duration cpu) {
    long used = cpu.isZero() ? Long.MAX_VALUE : cpu.minus(cpuBefore).toNanos();
    boolean interrupted = Thread.interrupted(); // An interrupt would close JFR's file channels.
    try {
      Path file = Files.createTempFile("gmp-cpu", ".jfr");
      try {
        recording.dump(file);
        return samplesOf(
            nanos, new CpuSamples(file, recording.getId(), type, periodNanos).stacks(used));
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
}
