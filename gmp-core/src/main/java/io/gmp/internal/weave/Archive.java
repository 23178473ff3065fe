package io.gmp.internal.weave;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipFile;

/**
 * The files in a jar or below a directory.
 *
 * @param label what messages call it
 * @param files by their relative paths, with slashes
 */
record Archive(String label, Map<String, Contents> files) {
  /** A .SF file alone is no signature: Spring Boot adds an empty one beside signed libraries. */
  private static final Pattern SIGNATURE_BLOCK =
      Pattern.compile("(?i)META-INF/([^/]+\\.(RSA|DSA|EC)|SIG-[^/]+)");

  static Archive ofDirectory(String label, Path root) throws IOException {
    var files = new LinkedHashMap<String, Contents>();
    String separator = root.getFileSystem().getSeparator();
    try (Stream<Path> tree = Files.walk(root)) {
      for (Path file : tree.filter(Files::isRegularFile).sorted().toList()) {
        files.put(root.relativize(file).toString().replace(separator, "/"), Contents.of(file));
      }
    }
    return new Archive(label, files);
  }

  /** The result is readable while {@code jar} is open. */
  static Archive ofJar(String label, ZipFile jar) {
    var files = new LinkedHashMap<String, Contents>();
    jar.stream()
        .filter(entry -> !entry.isDirectory())
        .forEach(entry -> files.put(entry.getName(), () -> jar.getInputStream(entry)));
    return new Archive(label, files);
  }

  static boolean isJar(String name) {
    return name.toLowerCase(Locale.ROOT).endsWith(".jar");
  }

  boolean has(String name) {
    return files.containsKey(name);
  }

  boolean isSigned() {
    return files.keySet().stream().anyMatch(SIGNATURE_BLOCK.asMatchPredicate());
  }

  boolean manifestHas(String attribute) throws IOException {
    Contents manifest = files.get(JarFile.MANIFEST_NAME);
    if (manifest == null) {
      return false;
    }
    try (InputStream in = manifest.open()) {
      return new Manifest(in).getMainAttributes().containsKey(new Attributes.Name(attribute));
    }
  }
}
