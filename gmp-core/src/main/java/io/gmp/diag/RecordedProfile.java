package io.gmp.diag;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.inspect.format.Pprof;
import io.gmp.internal.inspect.format.Recorder;
import io.gmp.internal.inspect.format.Samples;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Adapts a recorder to the public interface. */
final class RecordedProfile implements Profile {
  private final Recorder recorder;

  RecordedProfile(Recorder recorder) {
    this.recorder = recorder;
  }

  @Override
  public String text() {
    return recorder.samples().text();
  }

  @Override
  public void writePprof(Path file) throws IOException {
    requireNonNull(file, "file");
    Samples samples = recorder.samples();
    try (OutputStream out = Files.newOutputStream(file)) {
      Pprof.write(samples, out);
    }
  }

  @Override
  public void writePprof(OutputStream out) throws IOException {
    Pprof.write(recorder.samples(), requireNonNull(out, "out"));
  }

  @Override
  public void close() {
    recorder.stop();
  }
}
