package io.gmp.internal.weave;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import java.io.Closeable;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * The files that one run will replace. None is touched before {@link #commit}, so a refusal changes
 * nothing.
 *
 * <p>Each file is replaced in one step, in the order they were added. A commit that is cut short
 * therefore leaves no file broken, and the next run finishes the job.
 */
final class Replacements implements Closeable {
  private final Map<Path, Contents> pending = new LinkedHashMap<>();
  private final List<Path> scratchFiles = new ArrayList<>();

  /** Returns an empty file that lasts until {@link #close}. Jars wait in these, not in the heap. */
  Path newScratchFile() throws IOException {
    Path file = Files.createTempFile("gmp-weave", ".jar");
    scratchFiles.add(file);
    return file;
  }

  void add(Path file, Contents contents) {
    pending.put(file, contents);
  }

  void commit() throws IOException {
    for (Map.Entry<Path, Contents> each : pending.entrySet()) {
      replace(each.getKey(), each.getValue());
    }
  }

  private static void replace(Path file, Contents contents) throws IOException {
    Path temporary = file.resolveSibling(".gmp-" + UUID.randomUUID() + ".tmp");
    try {
      boolean readOnly = false;
      if (Files.exists(file)) {
        Files.copy(file, temporary, REPLACE_EXISTING, COPY_ATTRIBUTES); // For its permissions.
        readOnly = !Files.isWritable(temporary) && temporary.toFile().setWritable(true);
      } else {
        Files.createDirectories(file.getParent());
      }
      try (InputStream in = contents.open();
          var out = new FileOutputStream(temporary.toFile())) {
        in.transferTo(out);
        // A jar may be the only copy. Classes are too many to sync, and can be compiled again.
        if (!file.toString().endsWith(".class")) {
          out.getFD().sync();
        }
      }
      if (readOnly) {
        temporary.toFile().setWritable(false);
      }
      Files.move(temporary, file, ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(temporary);
    }
  }

  @Override
  public void close() throws IOException {
    for (Path file : scratchFiles) {
      Files.deleteIfExists(file);
    }
  }
}
