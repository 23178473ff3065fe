package io.gmp.internal.weave;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.Properties;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import org.jspecify.annotations.Nullable;

/** The gmp-core jar that this code runs from. */
final class OwnJar {
  private OwnJar() {}

  /** Returns null if gmp runs from a directory, a runtime image, or a jar it was merged into. */
  static @Nullable Path path() throws IOException {
    CodeSource source = OwnJar.class.getProtectionDomain().getCodeSource();
    if (source == null || !source.getLocation().getProtocol().equals("file")) {
      return null;
    }
    Path path = Path.of(URI.create(source.getLocation().toString()));
    if (!Files.isRegularFile(path)) {
      return null;
    }
    try (var jar = new JarFile(path.toFile())) {
      Manifest manifest = jar.getManifest();
      String main = manifest == null ? null : manifest.getMainAttributes().getValue("Main-Class");
      return Entry.class.getName().equals(main) ? path : null;
    }
  }

  /** Returns the version that Maven recorded in the jar, or null if there is none. */
  static @Nullable String version() throws IOException {
    try (InputStream in =
        OwnJar.class.getResourceAsStream("/META-INF/maven/io.gmp/gmp-core/pom.properties")) {
      if (in == null) {
        return null;
      }
      var properties = new Properties();
      properties.load(in);
      return properties.getProperty("version");
    }
  }
}
