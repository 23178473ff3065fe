package io.gmp.internal.inspect;

import io.gmp.internal.sched.G;
import io.gmp.internal.sched.Labels;
import io.gmp.internal.sched.Stack;
import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Enabled;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Recording;
import jdk.jfr.StackTrace;
import jdk.jfr.consumer.RecordedEvent;
import org.jspecify.annotations.Nullable;

/**
 * Writes into a JFR recording which labels each thread has from when. JFR's samples name only a
 * thread and a time, and these events share their clock. Only a CPU profile loads this class.
 */
public final class LabelLog {
  private static final String NAME = "io.gmp.Labels";

  /** In place of a recording's id, for a change that happens as it is written. */
  static final long NOW = 0;

  /**
   * A thread's labels from {@code time} on.
   *
   * @param time in JFR's ticks; the lowest value stands for before the recording began
   */
  public record Change(long threadId, long time, String encoded) {
    /** Returns the change that {@code event} records for that recording, if any. */
    public static @Nullable Change of(RecordedEvent event, long recordingId) {
      if (!event.getEventType().getName().equals(NAME)) {
        return null;
      }
      // Recordings share their events. What was so before a later one began is no news to this one.
      long before = event.getLong("beforeRecording");
      if (before != NOW && before != recordingId) {
        return null;
      }
      long time = before == NOW ? timeOf(event) : Long.MIN_VALUE;
      return new Change(event.getLong("threadId"), time, event.getString("labels"));
    }

    /** Decodes the labels. */
    public Labels labels() {
      Labels labels = Labels.NONE;
      String key = null;
      for (int at = 0; at < encoded.length(); ) {
        int start = encoded.indexOf(':', at) + 1;
        at = start + Integer.parseInt(encoded, at, start - 1, 10);
        String text = encoded.substring(start, at);
        labels = key == null ? labels : labels.with(key, text);
        key = key == null ? text : null;
      }
      return labels;
    }
  }

  private LabelLog() {}

  /** Returns the time of any event, to compare with that of a {@link Change}. */
  public static long timeOf(RecordedEvent event) {
    return event.getLong("startTime");
  }

  /** Starts {@code recording} with the log in it. {@link #stop} must follow. */
  public static void start(Recording recording, Inspector inspector) {
    recording.enable(Labelled.class);
    recording.start();
    FlightEvents.LABEL_READERS.incrementAndGet();
    for (Stack stack : inspector.engine.stacks().snapshot()) {
      G g = stack.goroutine();
      if (g != null && !g.labels().isEmpty()) {
        write(stack.thread(), g.labels(), recording.getId());
      }
    }
  }

  /** Undoes {@link #start}, apart from the recording's own start. */
  public static void stop() {
    FlightEvents.LABEL_READERS.decrementAndGet();
  }

  static void write(Thread thread, Labels labels, long beforeRecording) {
    StringBuilder encoded = new StringBuilder();
    for (var pair : labels.asMap().entrySet()) {
      encoded.append(pair.getKey().length()).append(':').append(pair.getKey());
      encoded.append(pair.getValue().length()).append(':').append(pair.getValue());
    }
    Labelled event = new Labelled();
    event.threadId = thread.threadId();
    event.labels = encoded.toString();
    event.beforeRecording = beforeRecording;
    event.commit();
  }

  @Name(NAME)
  @Label("Labels")
  @Description("For gmp's CPU profile: the labels of the goroutine on a thread have changed")
  @Category("gmp")
  @Enabled(false)
  @StackTrace(false)
  static final class Labelled extends Event {
    @Label("Thread Id")
    long threadId;

    @Label("Labels")
    @Description("Each key and value, after its length and a colon")
    @Nullable String labels;

    @Label("Before Recording")
    @Description("The id of a recording that began when the thread had them already, or 0")
    long beforeRecording;
  }
}
