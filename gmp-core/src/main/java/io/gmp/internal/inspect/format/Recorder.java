package io.gmp.internal.inspect.format;

import io.gmp.internal.inspect.Inspector;
import io.gmp.internal.inspect.OptionalModule;
import java.time.Duration;

/** The source of a profile. Any thread may use it. */
public interface Recorder {
  /** The usual time between two samples of a CPU profile. */
  Duration CPU_PERIOD = Duration.ofMillis(10);

  /** Starts a CPU profile. */
  static Recorder cpu(Inspector inspector, Duration period) {
    OptionalModule.require("jdk.jfr", "a CPU profile");
    // JFR may redefine classes, after which the JVM keeps the calling thread reachable until it
    // ends. On a goroutine's thread, that would hide its leak and those of the thread's next users.
    return inspector.callOnOwnThread(
        () -> new CpuRecorder(inspector, period, CpuRecorder.bestType()), "-jfr");
  }

  /** Returns what has been recorded so far, or up to {@link #stop}. */
  Samples samples();

  /** Ends the recording, if it has not ended. */
  default void stop() {}
}
