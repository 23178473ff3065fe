package io.gmp.internal.weave;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/**
 * Copies a jar, replacing or adding some entries.
 *
 * <p>The copy keeps a launch script, and the order, times, permissions and compression of the
 * entries. So a reproducible build stays reproducible, and nested jars stay uncompressed, as Spring
 * Boot requires.
 */
final class JarCopy {
  private static final int MAX_SCRIPT_BYTES = 1 << 20;
  private static final String ENTRY_SIGNATURE = "PK\3\4";
  private static final int ENTRY_NAME_OFFSET = 30;
  private static final LocalDateTime TIME_OF_ADDED_ENTRIES = LocalDateTime.of(1980, 2, 1, 0, 0);

  private JarCopy() {}

  /** Writes the copy to {@code target}. New entries come last, uncompressed. */
  static void write(ZipFile jar, Map<String, Contents> changes, Path target) throws IOException {
    var remaining = new LinkedHashMap<>(changes);
    List<? extends ZipEntry> entries = jar.stream().toList();
    try (var file = new BufferedOutputStream(Files.newOutputStream(target));
        var out = new ZipOutputStream(file)) {
      file.write(launchScript(Path.of(jar.getName()), entries.getFirst()));
      out.setComment(jar.getComment());
      for (ZipEntry entry : entries) {
        Contents changed = remaining.remove(entry.getName());
        if (changed == null) {
          put(out, entry, () -> jar.getInputStream(entry));
        } else {
          put(out, resized(entry, changed), changed);
        }
      }
      for (Map.Entry<String, Contents> added : remaining.entrySet()) {
        var entry = new ZipEntry(added.getKey());
        entry.setMethod(ZipEntry.STORED);
        entry.setTimeLocal(TIME_OF_ADDED_ENTRIES);
        put(out, resized(entry, added.getValue()), added.getValue());
      }
    }
    checkReadable(target);
  }

  /** Returns the bytes before the first entry, which in most jars are none. */
  private static byte[] launchScript(Path jar, ZipEntry first) throws IOException {
    String head; // One char for each byte.
    try (InputStream in = Files.newInputStream(jar)) {
      head = new String(in.readNBytes(MAX_SCRIPT_BYTES), ISO_8859_1);
    }
    int length = head.indexOf(ENTRY_SIGNATURE);
    if (length == 0) {
      return new byte[0];
    }
    // A native launcher may hold offsets into the jar, or a checksum of it.
    String firstName = new String(first.getName().getBytes(UTF_8), ISO_8859_1);
    if (length < 0
        || !head.startsWith("#!")
        || !head.startsWith(firstName, length + ENTRY_NAME_OFFSET)) {
      throw new Refusal(
          "it starts with something other than a #! script of up to 1 MB;"
              + " weave before that is added, or use the agent");
    }
    return head.substring(0, length).getBytes(ISO_8859_1);
  }

  private static void put(ZipOutputStream out, ZipEntry entry, Contents contents)
      throws IOException {
    out.putNextEntry(entry);
    try (InputStream in = contents.open()) {
      in.transferTo(out);
    }
  }

  private static ZipEntry resized(ZipEntry entry, Contents contents) throws IOException {
    var resized = new ZipEntry(entry);
    try (var in = new CheckedInputStream(contents.open(), new CRC32())) {
      resized.setSize(in.transferTo(OutputStream.nullOutputStream()));
      resized.setCrc(in.getChecksum().getValue());
    }
    resized.setCompressedSize(-1);
    return resized;
  }

  /** The copy's offsets do not count a script, and the JDK cannot read such a Zip64 archive. */
  private static void checkReadable(Path copy) throws IOException {
    try {
      new ZipFile(copy.toFile()).close();
    } catch (ZipException e) {
      throw new Refusal(
          "Java could not read the result, as when a jar with a launch script reaches 65,535"
              + " entries or 4 GB; weave before the script is added, or use the agent",
          e);
    }
  }
}
