package io.gmp.internal.inspect.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gmp.internal.inspect.Inspector;
import io.gmp.internal.inspect.format.Dump;
import io.gmp.internal.inspect.format.Group;
import io.gmp.internal.inspect.format.Pprof;
import io.gmp.internal.inspect.format.Recorder;
import io.gmp.internal.inspect.format.Samples;
import io.gmp.internal.inspect.format.TraceSession;
import io.gmp.internal.inspect.format.WaitRecorder;
import java.io.BufferedWriter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;

/** The routes for dumps, profiles and traces. Their parameters are Go's where Go has one. */
record Recordings(Inspector inspector, Places places) {
  private static final int CPU_SECONDS = 30;
  private static final int WAIT_SECONDS = 10;
  private static final int TRACE_SECONDS = 1;
  private static final int TRACE_MEGABYTES = 256;
  private static final int MAX_TRACE_MEGABYTES = 1024;

  /** A gzip file's header with no optional part, as the JDK writes it. */
  private static final byte[] GZIP_HEADER = HexFormat.of().parseHex("1f8b08000000000000ff");

  /** A stored block of no bytes. Any number of them may precede gzip's first real block. */
  private static final Heartbeat EMPTY_BLOCKS =
      new Heartbeat(HexFormat.of().parseHex("000000ffff"), () -> true);

  private static final Heartbeat SPACES = new Heartbeat(new byte[] {' '}, () -> true);

  Reply goroutine(Query query) throws Refusal {
    return switch (query.number("debug", 0, 0, 2)) {
      case 0 -> pprof("goroutine", out -> Pprof.write(Samples.ofGoroutines(groups()), out));
      case 1 -> Reply.of(Reply.TEXT, Dump.grouped(inspector));
      default -> Reply.of(Reply.TEXT, this::dumpTo);
    };
  }

  private List<Group> groups() {
    return Dump.groups(inspector, Inspector.ALL_FRAMES);
  }

  /** As one string, a million goroutines would take gigabytes. */
  private void dumpTo(OutputStream out) throws IOException {
    Writer text = new BufferedWriter(new OutputStreamWriter(out, UTF_8));
    for (Iterator<String> rest = Dump.paragraphs(inspector).iterator(); rest.hasNext(); ) {
      text.append(rest.next()).append(rest.hasNext() ? "\n" : "");
    }
    text.flush();
  }

  Reply block(Query query) throws Refusal {
    int rateNanos = query.number("rate", 1, 1, Integer.MAX_VALUE);
    return record("block", () -> WaitRecorder.blocks(inspector, rateNanos), query, WAIT_SECONDS);
  }

  Reply mutex(Query query) throws Refusal {
    int fraction = query.number("fraction", 1, 1, Integer.MAX_VALUE);
    return record("mutex", () -> WaitRecorder.locks(inspector, fraction), query, WAIT_SECONDS);
  }

  Reply cpu(Query query) throws Refusal {
    return record("cpu", () -> Recorder.cpu(inspector, Recorder.CPU_PERIOD), query, CPU_SECONDS);
  }

  private Reply record(String name, Supplier<Recorder> start, Query query, int seconds)
      throws Refusal {
    Duration length = query.seconds(seconds);
    boolean asText = query.number("debug", 0, 0, 1) == 1;
    Recorder recorder = start.get();
    Reply reply =
        asText
            ? Reply.of(Reply.TEXT, out -> recordText(recorder, length, out))
            : pprof(name, out -> recordPprof(recorder, length, out));
    return reply.whenDone(recorder::stop);
  }

  /** Text has no filler that goes unseen, so it gets some only when its place is wanted. */
  private void recordText(Recorder recorder, Duration length, OutputStream out) throws IOException {
    new Heartbeat(new byte[] {'\n'}, places::areWanted).await(length, Heartbeat::sleep, out);
    out.write(finish(recorder).text().getBytes(UTF_8));
  }

  private void recordPprof(Recorder recorder, Duration length, OutputStream out)
      throws IOException {
    out.write(GZIP_HEADER);
    EMPTY_BLOCKS.await(length, Heartbeat::sleep, out);
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    Pprof.write(finish(recorder), file);
    out.write(file.toByteArray(), GZIP_HEADER.length, file.size() - GZIP_HEADER.length);
  }

  /** The status has been sent, so the client learns of a failure only by a broken reply. */
  private Samples finish(Recorder recorder) {
    try {
      recorder.stop();
      return recorder.samples();
    } catch (RuntimeException e) {
      inspector.warn("could not be profiled", e);
      throw e;
    }
  }

  private static Reply pprof(String name, Reply.Body body) {
    return Reply.of("application/octet-stream", body).savedAs(name + ".pb.gz");
  }

  /** Through a file, so that a slow client loses no events, and holds up no closing scheduler. */
  Reply trace(Query query) throws Refusal, IOException {
    Duration length = query.seconds(TRACE_SECONDS);
    long maxBytes = (long) query.number("megabytes", TRACE_MEGABYTES, 1, MAX_TRACE_MEGABYTES) << 20;
    Path file = Files.createTempFile("gmp-trace", ".json");
    TraceSession session;
    try {
      session = startTrace(file, maxBytes);
    } catch (Throwable e) {
      Files.delete(file);
      throw e;
    }
    Reply.Body body =
        out -> {
          SPACES.await(length, session::awaitEnd, out);
          session.close();
          Files.copy(file, out);
        };
    return Reply.of(Reply.JSON, body)
        .savedAs("trace.json")
        .whenDone(session)
        .whenDone(() -> Files.delete(file));
  }

  private TraceSession startTrace(Path file, long maxBytes) throws Refusal, IOException {
    try {
      return TraceSession.start(inspector, () -> Files.newOutputStream(file), maxBytes);
    } catch (IllegalStateException tracedAlready) {
      throw new Refusal(Reply.CONFLICT, String.valueOf(tracedAlready.getMessage()));
    }
  }
}
