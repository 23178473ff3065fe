package io.gmp.internal.weave;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/**
 * Weaves a directory of classes or a jar where it lies.
 *
 * <p>Each file is replaced in one step, and only if it changes. So a run that is cut short leaves
 * nothing broken, and the next one finishes the job.
 */
final class FileWeaver {
  private static final Pattern SIGNATURE = Pattern.compile("(?i)META-INF/[^/]+\\.SF");
  private static final Pattern VERSION_DIRECTORY = Pattern.compile("META-INF/versions/\\d+/$");

  private final Weaver weaver;

  FileWeaver(Weaver weaver) {
    this.weaver = weaver;
  }

  /** Returns the number of class files changed. */
  int weaveDirectory(Path directory) throws IOException {
    Path root = directory.toRealPath();
    List<String> names;
    try (Stream<Path> files = Files.walk(root)) {
      names =
          files
              .filter(Files::isRegularFile)
              .map(file -> root.relativize(file).toString())
              .map(name -> name.replace(root.getFileSystem().getSeparator(), "/"))
              .sorted()
              .toList();
    }
    Map<String, byte[]> changes =
        changes(directory, names, name -> Files.readAllBytes(root.resolve(name)));
    for (Map.Entry<String, byte[]> change : changes.entrySet()) {
      replace(root.resolve(change.getKey()), out -> out.write(change.getValue()));
    }
    return changes.size();
  }

  /** Returns the number of class files changed. */
  int weaveJar(Path jar) throws IOException {
    Map<String, byte[]> changes;
    try (var zip = new ZipFile(jar.toFile())) {
      List<String> names = zip.stream().map(ZipEntry::getName).toList();
      changes = changes(jar, names, name -> read(zip, name));
    }
    if (changes.isEmpty()) {
      return 0;
    }
    if (!startsWithAnEntry(jar)) {
      weaver.leftAlone(jar.toString(), "the script at its start would be lost; use the agent");
      return 0;
    }
    replace(jar.toRealPath(), out -> copy(jar, changes, out));
    return changes.size();
  }

  /**
   * Returns the new contents by name, with module descriptors before the classes that need them.
   */
  private Map<String, byte[]> changes(Path place, List<String> names, Contents contents)
      throws IOException {
    var classes = new LinkedHashMap<String, byte[]>();
    var descriptors = new ArrayList<String>();
    for (String name : names) {
      if (name.equals(Descriptors.FILE_NAME) || name.endsWith("/" + Descriptors.FILE_NAME)) {
        descriptors.add(name);
      } else if (name.endsWith(".class")) {
        byte[] woven = weaver.weave(name + " in " + place, contents.read(name));
        if (woven != null) {
          classes.put(name, woven);
        }
      }
    }
    if (!classes.isEmpty() && names.stream().anyMatch(SIGNATURE.asMatchPredicate())) {
      weaver.leftAlone(place.toString(), "it is signed; weave before signing, or use the agent");
      return Map.of();
    }
    var changes = new LinkedHashMap<String, byte[]>();
    for (String name : descriptors) {
      String module = moduleDirectory(name);
      if (classes.keySet().stream().anyMatch(woven -> woven.startsWith(module))) {
        try {
          byte[] descriptor = Descriptors.requireGmp(contents.read(name));
          if (descriptor != null) {
            changes.put(name, descriptor);
          }
        } catch (RuntimeException e) {
          weaver.leftAlone(place + ", for its " + name + ",", e);
          return Map.of();
        }
      }
    }
    changes.putAll(classes);
    return changes;
  }

  /** A descriptor among a multi-release jar's versions describes the whole jar. */
  private static String moduleDirectory(String descriptor) {
    String directory = descriptor.substring(0, descriptor.lastIndexOf('/') + 1);
    return VERSION_DIRECTORY.matcher(directory).replaceFirst("");
  }

  private static byte[] read(ZipFile zip, String name) throws IOException {
    try (InputStream in = zip.getInputStream(zip.getEntry(name))) {
      return in.readAllBytes();
    }
  }

  private static boolean startsWithAnEntry(Path jar) throws IOException {
    try (InputStream in = Files.newInputStream(jar)) {
      return new String(in.readNBytes(2), StandardCharsets.ISO_8859_1).equals("PK");
    }
  }

  /** Keeps the order, times and compression of the entries: a reproducible build stays so. */
  private static void copy(Path jar, Map<String, byte[]> changes, OutputStream file)
      throws IOException {
    try (var zip = new ZipFile(jar.toFile());
        var out = new ZipOutputStream(file)) {
      out.setComment(zip.getComment());
      for (ZipEntry entry : zip.stream().toList()) {
        byte[] changed = changes.get(entry.getName());
        if (changed == null) {
          out.putNextEntry(entry);
          try (InputStream in = zip.getInputStream(entry)) {
            in.transferTo(out);
          }
        } else {
          out.putNextEntry(resized(entry, changed));
          out.write(changed);
        }
      }
    }
  }

  private static ZipEntry resized(ZipEntry entry, byte[] contents) {
    var crc = new CRC32();
    crc.update(contents);
    var resized = new ZipEntry(entry);
    resized.setCrc(crc.getValue());
    resized.setSize(contents.length);
    resized.setCompressedSize(-1);
    return resized;
  }

  private static void replace(Path file, Writer writer) throws IOException {
    Path temporary = Files.createTempFile(file.getParent(), ".gmp", ".tmp");
    try {
      Files.copy(file, temporary, REPLACE_EXISTING, COPY_ATTRIBUTES); // For its permissions.
      try (var out = new BufferedOutputStream(Files.newOutputStream(temporary))) {
        writer.writeTo(out);
      }
      Files.move(temporary, file, ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(temporary);
    }
  }

  private interface Contents {
    byte[] read(String name) throws IOException;
  }

  private interface Writer {
    void writeTo(OutputStream out) throws IOException;
  }
}
