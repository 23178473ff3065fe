package io.gmp.internal.inspect.format;

import io.gmp.internal.inspect.LabelLog;
import io.gmp.internal.sched.Labels;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordedMethod;
import jdk.jfr.consumer.RecordedStackTrace;
import jdk.jfr.consumer.RecordedThread;
import jdk.jfr.consumer.RecordingFile;
import org.jspecify.annotations.Nullable;

/**
 * Reads a CPU profile from a JFR file, whose events are in no order. A first pass keeps the samples
 * and a second finds their labels, so memory does not grow with the changes of labels.
 */
final class CpuSamples {
  /** A sample for each period of a thread's CPU time, which says how much it stands for. */
  static final String CPU_TIME = "jdk.CPUTimeSample";

  static final String LOST = "jdk.CPUTimeSamplesLost";

  /** A sample of a thread that is in Java code, whether or not it has a CPU. */
  static final String EXECUTION = "jdk.ExecutionSample";

  private static final List<StackTraceElement> NO_STACK =
      List.of(Samples.pseudoFrame("gmp", "no stack"));

  private static final class Sample {
    final List<StackTraceElement> frames;
    long nanos;

    /** The thread's last change of labels since its previous sample, if any. */
    LabelLog.@Nullable Change change;

    Sample(List<StackTraceElement> frames) {
      this.frames = frames;
    }
  }

  private final long recordingId;
  private final String type;
  private final long period;

  /** By thread id, and then by time. */
  private final Map<Long, NavigableMap<Long, Sample>> samples = new HashMap<>();

  private final Map<List<StackTraceElement>, List<StackTraceElement>> traces = new HashMap<>();
  private long count;
  private long lost;

  /** The shortest time that a sample has stood for; another recording may have asked for less. */
  private long finestPeriod;

  /** Reads the samples of that {@code type}, which were asked for every {@code period} ns. */
  CpuSamples(Path file, long recordingId, String type, long period) throws IOException {
    this.recordingId = recordingId;
    this.type = type;
    this.period = period;
    finestPeriod = period;
    forEachEvent(file, this::addSample);
    forEachEvent(file, this::addChange);
  }

  private static void forEachEvent(Path file, Consumer<RecordedEvent> action) throws IOException {
    try (RecordingFile events = new RecordingFile(file)) {
      while (events.hasMoreEvents()) {
        action.accept(events.readEvent());
      }
    }
  }

  private void addSample(RecordedEvent event) {
    String name = event.getEventType().getName();
    boolean timed = type.equals(CPU_TIME);
    if (timed && name.equals(LOST)) {
      lost += event.getLong("lostSamples");
    } else if (name.equals(type)) {
      long nanos = timed ? event.getDuration("samplingPeriod").toNanos() : period;
      RecordedThread thread = event.getThread(timed ? "eventThread" : "sampledThread");
      List<StackTraceElement> frames = traces.computeIfAbsent(framesOf(event), same -> same);
      samples
              .computeIfAbsent(thread == null ? 0 : thread.getJavaThreadId(), id -> new TreeMap<>())
              .computeIfAbsent(LabelLog.timeOf(event), time -> new Sample(frames))
              .nanos +=
          nanos;
      finestPeriod = Math.min(finestPeriod, nanos);
      count++;
    }
  }

  private void addChange(RecordedEvent event) {
    LabelLog.Change change = LabelLog.Change.of(event, recordingId);
    NavigableMap<Long, Sample> ofThread = change == null ? null : samples.get(change.threadId());
    if (change == null || ofThread == null) {
      return;
    }
    Map.Entry<Long, Sample> next = ofThread.ceilingEntry(change.time());
    if (next != null) {
      Sample sample = next.getValue();
      if (sample.change == null || sample.change.time() <= change.time()) {
        sample.change = change;
      }
    }
  }

  /**
   * Sums the samples. Execution samples come too often beside a faster recording, and while threads
   * wait for a CPU, so they are scaled down to {@code processNanos} if they add up to more.
   */
  List<Samples.Stack> stacks(long processNanos) {
    double scale =
        type.equals(CPU_TIME) ? 1 : Math.min(1, (double) processNanos / (count * period));
    Tally tally = new Tally();
    for (NavigableMap<Long, Sample> ofThread : samples.values()) {
      Labels labels = Labels.NONE;
      for (Sample sample : ofThread.values()) {
        labels = sample.change == null ? labels : sample.change.labels();
        add(tally, sample.frames, labels, (long) (scale * sample.nanos));
      }
    }
    if (lost > 0) {
      add(tally, NO_STACK, Labels.NONE, lost * finestPeriod);
    }
    return tally.stacks();
  }

  private void add(Tally tally, List<StackTraceElement> frames, Labels labels, long nanos) {
    tally.add(frames, "", labels, (double) nanos / period, nanos);
  }

  /** The scheduler's own frames are kept, since they use CPU time too. */
  private static List<StackTraceElement> framesOf(RecordedEvent event) {
    RecordedStackTrace trace = event.getStackTrace();
    List<StackTraceElement> frames = new ArrayList<>();
    for (RecordedFrame frame : trace == null ? List.<RecordedFrame>of() : trace.getFrames()) {
      RecordedMethod method = frame.getMethod();
      if (!method.isHidden()) {
        String type = method.getType().getName();
        frames.add(
            new StackTraceElement(type, method.getName(), fileOf(type), frame.getLineNumber()));
      }
    }
    return frames.isEmpty() ? NO_STACK : frames;
  }

  /** JFR records no file names, so this is the one that Java's convention gives. */
  private static String fileOf(String type) {
    int start = type.lastIndexOf('.') + 1;
    int nested = type.indexOf('$', start + 1);
    return type.substring(start, nested < 0 ? type.length() : nested) + ".java";
  }
}
