package io.gmp.diag;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;

/**
 * Counts and times by stack. A profile can be read while it records, and after it is closed. It
 * keeps the 128 innermost frames of 10,000 stacks, and sums any further stacks as one.
 *
 * {@snippet :
 * try (Profile profile = diagnostics.blockProfile()) {
 *   serve();
 *   profile.writePprof(Path.of("block.pb.gz"));
 * }
 * }
 */
public sealed interface Profile extends AutoCloseable permits RecordedProfile {
  /** {@return the total, then a paragraph for each stack, the heaviest first} */
  String text();

  /**
   * Writes the profile for {@code go tool pprof}.
   *
   * @param file created or replaced
   * @throws IOException if it cannot be written
   */
  void writePprof(Path file) throws IOException;

  /**
   * Writes the profile for {@code go tool pprof}.
   *
   * @param out left open
   * @throws IOException if it cannot be written
   */
  void writePprof(OutputStream out) throws IOException;

  /** Stops recording, and keeps what has been recorded. A second call does nothing. */
  @Override
  void close();
}
