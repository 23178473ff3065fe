package com.example.service;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.jar.JarFile;

/** A copy of the service's executable jar, to which a test may add. */
record ServiceJar(Path path) {
  static ServiceJar copyTo(Path directory) throws IOException {
    return new ServiceJar(
        Files.copy(Path.of("target/service.jar"), directory.resolve("service.jar")));
  }

  /** The jar or directory that a class came from. */
  static Path home(Class<?> type) throws URISyntaxException {
    return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
  }

  /** Adds a class that has no nested ones. */
  ServiceJar withClass(Class<?> type) throws IOException, URISyntaxException {
    String name = type.getName().replace('.', '/') + ".class";
    return with("BOOT-INF/classes/" + name, home(type).resolve(name));
  }

  ServiceJar withLibrary(Path jar) throws IOException {
    return with("BOOT-INF/lib/" + jar.getFileName(), jar);
  }

  ServiceJar withMainClass(Class<?> type) throws IOException, URISyntaxException {
    try (FileSystem jar = FileSystems.newFileSystem(path)) {
      Path manifest = jar.getPath(JarFile.MANIFEST_NAME);
      String text = Files.readString(manifest);
      Files.writeString(manifest, text.replace(Service.class.getName(), type.getName()));
    }
    return withClass(type);
  }

  private ServiceJar with(String name, Path file) throws IOException {
    try (FileSystem jar = FileSystems.newFileSystem(path, Map.of("compressionMethod", "STORED"))) {
      Files.copy(file, jar.getPath(name));
    }
    return this;
  }
}
