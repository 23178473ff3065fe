package io.gmp.demo;

import io.gmp.sync.WaitGroup;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** Hashes a directory tree with a goroutine for each file, in plain blocking Java. */
record HashTree(Path root) implements Act {
  private record Hash(String sha256, long bytes) {
    static final Hash UNREADABLE = new Hash("", 0);
  }

  @Override
  public String title() {
    return "Hashing " + root + ", a goroutine a file";
  }

  @Override
  public List<Row> perform() throws Exception {
    var files = new ArrayList<Path>();
    var unreadable = new ArrayList<Path>();
    list(files, unreadable);

    long start = System.nanoTime();
    var hashes = new Hash[files.size()];
    var group = new WaitGroup();
    for (int i = 0; i < hashes.length; i++) {
      int slot = i;
      group.spawn(() -> hashes[slot] = hash(files.get(slot)));
    }
    group.await();
    double seconds = (System.nanoTime() - start) / 1e9;

    long bytes = 0;
    int hashed = 0;
    for (int i = 0; i < hashes.length; i++) {
      if (!hash(files.get(i)).equals(hashes[i])) {
        throw new IOException(
            files.get(i) + " hashed differently in the serial pass. Did it change?");
      }
      if (hashes[i].equals(Hash.UNREADABLE)) {
        unreadable.add(files.get(i));
      } else {
        bytes += hashes[i].bytes();
        hashed++;
      }
    }
    String result = "%,d files, %,.1f MB, in %.2f s; a serial pass agrees";
    Row summary = Row.of("SHA-256", result, hashed, bytes / 1e6, seconds);
    return unreadable.isEmpty()
        ? List.of(summary)
        : List.of(
            summary,
            Row.of("  unreadable", "%,d, such as %s", unreadable.size(), unreadable.getFirst()));
  }

  /** Finds the regular files. Symbolic links below the root are not followed. */
  private void list(List<Path> files, List<Path> unreadable) throws IOException {
    Files.walkFileTree(
        root.toRealPath(),
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            if (attributes.isRegularFile()) {
              files.add(file);
            }
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException e) {
            unreadable.add(file);
            return FileVisitResult.CONTINUE;
          }
        });
  }

  private static Hash hash(Path file) throws NoSuchAlgorithmException {
    var digest = MessageDigest.getInstance("SHA-256");
    try (InputStream in = new DigestInputStream(Files.newInputStream(file), digest)) {
      long bytes = in.transferTo(OutputStream.nullOutputStream());
      return new Hash(HexFormat.of().formatHex(digest.digest()), bytes);
    } catch (IOException _) {
      return Hash.UNREADABLE;
    }
  }
}
