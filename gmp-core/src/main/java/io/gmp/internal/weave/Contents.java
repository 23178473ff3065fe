package io.gmp.internal.weave;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** The bytes of a file or of a jar's entry. They can be read any number of times. */
interface Contents {
  InputStream open() throws IOException;

  default byte[] bytes() throws IOException {
    try (InputStream in = open()) {
      return in.readAllBytes();
    }
  }

  static Contents of(byte[] bytes) {
    return () -> new ByteArrayInputStream(bytes);
  }

  static Contents of(Path file) {
    return () -> Files.newInputStream(file);
  }
}
