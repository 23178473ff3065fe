package io.gmp.internal.inspect.format;

import static io.gmp.internal.inspect.TraceEvent.OUTSIDE;
import static io.gmp.internal.inspect.format.JsonBytes.piece;

import io.gmp.internal.inspect.TraceEvent;
import io.gmp.internal.sched.Labels;
import java.io.IOException;
import java.io.OutputStream;
import java.util.BitSet;
import java.util.Map;

/**
 * Writes trace events in the Chrome trace format, one a line. A track is a thread to the viewer, a
 * stretch of running a complete event named {@code G<id> <name>}, and the rest are instants.
 */
final class ChromeTrace implements TraceEvent.Sink {
  private static final byte[] OPEN =
      piece("{'displayTimeUnit':'ns','traceEvents':[\n{'ph':'M','pid':1,'name':'process_name'");
  private static final byte[] TRACK = piece(",\n{'ph':'M','pid':1,'name':'thread_name','tid':");
  private static final byte[] NAMED = piece(",'args':{'name':'");
  private static final byte[] CLOSE = piece("\n],'otherData':{'dropped':");
  private static final byte[] LAST = piece("}}\n");

  private static final byte[] RUN = piece(",\n{'ph':'X','cat':'run','pid':1,'tid':");
  private static final byte[] TIME = piece(",'ts':");
  private static final byte[] LENGTH = piece(",'dur':");
  private static final byte[] RUNNER = piece(",'name':'G");
  private static final byte[] SPACE = piece(" ");
  private static final byte[] THEN_BLOCK = piece("','args':{'then':'block','reason':'");
  private static final byte[] THEN_YIELD = piece("','args':{'then':'yield");
  private static final byte[] THEN_PREEMPT = piece("','args':{'then':'preempt");
  private static final byte[] THEN_EXIT = piece("','args':{'then':'exit");
  private static final byte[] THEN_RUN = piece("','args':{'then':'run on");

  private static final byte[] LANE = piece("','lane':'");
  private static final byte[] FIRST_LABEL = piece("','labels':{'");
  private static final byte[] NEXT_LABEL = piece("','");
  private static final byte[] LABEL_VALUE = piece("':'");
  private static final byte[] END_LABELS = piece("'}}}");

  private static final byte[] CREATE = instant("create");
  private static final byte[] UNBLOCK = instant("unblock");
  private static final byte[] NETPOLL = instant("netpoll");
  private static final byte[] STEAL = instant("steal");
  private static final byte[] HAND_OFF = instant("hand-off");
  private static final byte[] PREEMPT = instant("preempt");
  private static final byte[] DROPPED = instant("dropped");

  private static final byte[] GOROUTINE = piece(",'args':{'g':");
  private static final byte[] VICTIM = piece(",'args':{'from':");
  private static final byte[] COUNT = piece(",'args':{'events':");
  private static final byte[] BY = piece(",'by':");
  private static final byte[] BY_OTHER = piece(",'by':'");
  private static final byte[] NAME = piece(",'name':'");
  private static final byte[] REASON = piece(",'reason':'");
  private static final byte[] END = piece("}}");
  private static final byte[] END_TEXT = piece("'}}");

  private final JsonBytes json;
  private final long origin;
  private final BitSet namedTracks = new BitSet();
  private long dropped;

  /** Times count from {@code origin}. */
  ChromeTrace(OutputStream out, long origin) {
    json = new JsonBytes(out);
    this.origin = origin;
  }

  private static byte[] instant(String name) {
    return piece(",\n{'ph':'i','name':'" + name + "','pid':1,'tid':");
  }

  void begin(String scheduler, int procs) throws IOException {
    json.raw(OPEN).raw(NAMED).text(scheduler).raw(END_TEXT);
    for (int id = 0; id < procs; id++) {
      nameOnce(id);
    }
  }

  @Override
  public void accept(
      TraceEvent kind,
      long track,
      long time,
      long goroutine,
      long number,
      String name,
      String reason,
      String lane,
      Labels labels)
      throws IOException {
    switch (kind) {
      case CREATE -> {
        open(CREATE, track, time).raw(GOROUTINE).number(goroutine).raw(BY).number(number);
        endWith(NAME, name);
      }
      case UNBLOCK -> {
        open(UNBLOCK, track, time).raw(GOROUTINE).number(goroutine);
        if (number == 0) {
          endWith(BY_OTHER, reason.isEmpty() ? "an unnamed thread" : reason);
        } else {
          json.raw(BY).number(number).raw(END);
        }
      }
      case NETPOLL -> open(NETPOLL, track, time).raw(GOROUTINE).number(goroutine).raw(END);
      case STEAL -> open(STEAL, track, time).raw(VICTIM).number(number).raw(END);
      case HAND_OFF -> {
        open(HAND_OFF, track, time).raw(GOROUTINE).number(goroutine);
        endWith(REASON, reason);
      }
      case RAN_TO_BLOCK, RAN_TO_YIELD, RAN_TO_PREEMPTION, RAN_TO_EXIT, RAN_ON -> {
        open(RUN, track, time).raw(LENGTH).micros(number).raw(RUNNER).number(goroutine);
        if (!name.isEmpty()) {
          json.raw(SPACE).text(name);
        }
        json.raw(then(kind)).text(reason);
        endRun(lane, labels);
        if (kind == TraceEvent.RAN_TO_PREEMPTION) {
          open(PREEMPT, track, time + number).raw(GOROUTINE).number(goroutine).raw(END);
        }
      }
    }
  }

  private static byte[] then(TraceEvent run) {
    return switch (run) {
      case RAN_TO_BLOCK -> THEN_BLOCK;
      case RAN_TO_YIELD -> THEN_YIELD;
      case RAN_TO_PREEMPTION -> THEN_PREEMPT;
      case RAN_TO_EXIT -> THEN_EXIT;
      default -> THEN_RUN;
    };
  }

  private void endRun(String lane, Labels labels) throws IOException {
    if (!lane.isEmpty()) {
      json.raw(LANE).text(lane);
    }
    if (labels.isEmpty()) {
      json.raw(END_TEXT);
      return;
    }
    byte[] before = FIRST_LABEL;
    for (Map.Entry<String, String> label : labels.asMap().entrySet()) {
      json.raw(before).text(label.getKey()).raw(LABEL_VALUE).text(label.getValue());
      before = NEXT_LABEL;
    }
    json.raw(END_LABELS);
  }

  private JsonBytes open(byte[] head, long track, long time) throws IOException {
    nameOnce(track);
    return json.raw(head).number(tid(track)).raw(TIME).micros(Math.max(0, time - origin));
  }

  /** Viewers take thread 0 for the kernel's idle task. */
  private static long tid(long track) {
    return track + 1;
  }

  private void endWith(byte[] key, String text) throws IOException {
    if (text.isEmpty()) {
      json.raw(END);
    } else {
      json.raw(key).text(text).raw(END_TEXT);
    }
  }

  private void nameOnce(long track) throws IOException {
    int bit = (int) track & (Integer.MAX_VALUE >> 7); // Thread ids have no bound.
    if (!namedTracks.get(bit)) {
      namedTracks.set(bit);
      json.raw(TRACK).number(tid(track)).raw(NAMED).text(nameOf(track)).raw(END_TEXT);
    }
  }

  private static String nameOf(long track) {
    if (track < OUTSIDE) {
      return "P" + track;
    }
    return track == OUTSIDE ? "outside" : "M" + (track - OUTSIDE) + " without a P";
  }

  /** Marks where events went missing, if {@code total} has grown. */
  void noteDropped(long total, long time) throws IOException {
    if (total > dropped) {
      open(DROPPED, OUTSIDE, time).raw(COUNT).number(total - dropped).raw(END);
      dropped = total;
    }
  }

  long bytes() {
    return json.written();
  }

  void flush() throws IOException {
    json.flush();
  }

  void end() throws IOException {
    json.raw(CLOSE).number(dropped).raw(LAST).flush();
  }
}
