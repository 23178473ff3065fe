package io.gmp.bench.workloads;

import static java.util.Objects.requireNonNull;

import io.gmp.Body;
import io.gmp.bench.harness.GoPeer;
import io.gmp.bench.harness.Trial;
import io.gmp.bench.workloads.AccessLogs.Failure;
import io.gmp.chan.Chan;
import io.gmp.chan.SendChan;
import io.gmp.context.Context;
import io.gmp.sync.ErrGroup;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Four stages over {@link AccessLogs}: one lists the files, four read them, four parse them, and
 * one writes each failed request to the report.
 */
public class FilePipeline extends Workload {
  private static final int WORKERS = 4;
  private static final int BUFFER = 128;

  // The JDK's queues cannot be closed, so these mark their ends.
  private static final Path NO_FILE = Path.of("");
  private static final byte[] NO_TEXT = {};
  private static final Failure NO_FAILURE = new Failure("", -1);

  private @Nullable AccessLogs logs;

  public FilePipeline() {
    super("file", AccessLogs.FILES);
  }

  @Override
  AutoCloseable prepare(Trial trial) throws IOException {
    logs = new AccessLogs();
    return logs;
  }

  @Override
  void runOnGmp() throws IOException, InterruptedException {
    AccessLogs logs = requireNonNull(this.logs);
    Chan<Path> files = Chan.buffered(BUFFER);
    Chan<byte[]> texts = Chan.buffered(BUFFER);
    Chan<Failure> failures = Chan.buffered(BUFFER);
    long total = 0;
    try (var stages = ErrGroup.of(Context.background());
        Writer report = Files.newBufferedWriter(logs.report)) {
      stage(stages, 1, files, () -> list(logs, files::send));
      stage(
          stages,
          WORKERS,
          texts,
          () -> {
            for (Path file : files) texts.send(Files.readAllBytes(file));
          });
      stage(
          stages,
          WORKERS,
          failures,
          () -> {
            for (byte[] text : texts) AccessLogs.parse(text, failures::send);
          });
      for (Failure failure : failures) {
        total += write(failure, report);
      }
      stages.await();
    }
    logs.verify(total);
  }

  private static void stage(ErrGroup group, int workers, SendChan<?> out, Body work)
      throws InterruptedException {
    for (Body worker : closing(workers, work, out::close)) {
      group.spawn(worker);
    }
  }

  @Override
  void runOn(ExecutorService executor) throws Exception {
    AccessLogs logs = requireNonNull(this.logs);
    BlockingQueue<Path> files = new ArrayBlockingQueue<>(BUFFER);
    BlockingQueue<byte[]> texts = new ArrayBlockingQueue<>(BUFFER);
    BlockingQueue<Failure> failures = new ArrayBlockingQueue<>(BUFFER);
    Body read =
        () -> {
          for (Path file = files.take(); !file.equals(NO_FILE); file = files.take()) {
            texts.put(Files.readAllBytes(file));
          }
          files.put(NO_FILE);
        };
    Body parse =
        () -> {
          for (byte[] text = texts.take(); text.length > 0; text = texts.take()) {
            AccessLogs.parse(text, failures::put);
          }
          texts.put(NO_TEXT);
        };
    var workers = new ArrayList<Body>();
    workers.addAll(closing(1, () -> list(logs, files::put), () -> files.put(NO_FILE)));
    workers.addAll(closing(WORKERS, read, () -> texts.put(NO_TEXT)));
    workers.addAll(closing(WORKERS, parse, () -> failures.put(NO_FAILURE)));
    List<? extends Future<?>> stages = workers.stream().map(executor::submit).toList();
    long total = 0;
    try (Writer report = Files.newBufferedWriter(logs.report)) {
      for (Failure next = failures.take(); !next.equals(NO_FAILURE); next = failures.take()) {
        total += write(next, report);
      }
    }
    for (Future<?> stage : stages) {
      stage.get();
    }
    logs.verify(total);
  }

  @Override
  void runOnGo(GoPeer go) throws IOException {
    AccessLogs logs = requireNonNull(this.logs);
    logs.verify(go.call("workloads", "pipeline", WORKERS, BUFFER));
  }

  /** Returns a stage's workers, of which the last to finish runs {@code close}. */
  private static List<Body> closing(int workers, Body work, Body close) {
    var left = new AtomicInteger(workers);
    Body worker =
        () -> {
          try {
            work.execute();
          } finally {
            if (left.decrementAndGet() == 0) {
              close.execute();
            }
          }
        };
    return Collections.nCopies(workers, worker);
  }

  private static void list(AccessLogs logs, Sink<Path> sink)
      throws IOException, InterruptedException {
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(logs.directory)) {
      for (Path file : entries) {
        sink.accept(file);
      }
    }
  }

  private static int write(Failure failure, Writer report) throws IOException {
    report.append(failure.path()).append('\n');
    return failure.bytes();
  }
}
