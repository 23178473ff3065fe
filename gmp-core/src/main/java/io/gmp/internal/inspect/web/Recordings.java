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
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;

/** The routes for dumps, profiles and traces. Their parameters are Go's where Go has one. */
record Recordings(Inspector inspector) {
  private static final int CPU_SECONDS = 30;
  private static final int WAIT_SECONDS = 10;
  private static final int TRACE_SECONDS = 1;
  private static final int TRACE_MEGABYTES = 256;
  private static final int MAX_TRACE_MEGABYTES = 1024;

  Reply goroutine(Query query) throws Refusal {
    return switch (query.number("debug", 0, 0, 2)) {
      case 0 -> pprof(Samples.ofGoroutines(groups()), "goroutine");
      case 1 -> Reply.of(Reply.TEXT, Dump.grouped(groups()));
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

  Reply block(Query query) throws Refusal, InterruptedException {
    int rateNanos = query.number("rate", 1, 1, Integer.MAX_VALUE);
    return record("block", () -> WaitRecorder.blocks(inspector, rateNanos), query, WAIT_SECONDS);
  }

  Reply mutex(Query query) throws Refusal, InterruptedException {
    int fraction = query.number("fraction", 1, 1, Integer.MAX_VALUE);
    return record("mutex", () -> WaitRecorder.locks(inspector, fraction), query, WAIT_SECONDS);
  }

  Reply cpu(Query query) throws Refusal, InterruptedException {
    return record("cpu", () -> Recorder.cpu(inspector, Recorder.CPU_PERIOD), query, CPU_SECONDS);
  }

  private static Reply record(String name, Supplier<Recorder> start, Query query, int seconds)
      throws Refusal, InterruptedException {
    Duration length = query.seconds(seconds);
    boolean asText = query.number("debug", 0, 0, 1) == 1;
    Recorder recorder = start.get();
    try {
      Thread.sleep(length);
    } finally {
      recorder.stop();
    }
    Samples samples = recorder.samples();
    return asText ? Reply.of(Reply.TEXT, samples.text()) : pprof(samples, name);
  }

  private static Reply pprof(Samples samples, String name) {
    return Reply.of("application/octet-stream", out -> Pprof.write(samples, out))
        .savedAs(name + ".pb.gz");
  }

  /** Through a file, so that a slow client loses no events, and holds up no closing scheduler. */
  Reply trace(Query query) throws Refusal, IOException, InterruptedException {
    Duration length = query.seconds(TRACE_SECONDS);
    long maxBytes = (long) query.number("megabytes", TRACE_MEGABYTES, 1, MAX_TRACE_MEGABYTES) << 20;
    Path file = Files.createTempFile("gmp-trace", ".json");
    try (TraceSession session = startTrace(file, maxBytes)) {
      session.awaitEnd(length);
    } catch (Throwable e) {
      Files.delete(file);
      throw e;
    }
    return Reply.of(Reply.JSON, out -> Files.copy(file, out))
        .savedAs("trace.json")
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
