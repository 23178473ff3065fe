package io.gmp.internal.weave;

import java.io.File;
import java.io.IOException;
import java.lang.module.ModuleDescriptor.Version;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * Checks that the gmp jars nested in an application can run on the agent's gmp-core.
 *
 * <p>The JVM puts the agent's jar on the system class path, and a launcher's class loader looks
 * there first. So the agent's gmp-core replaces the nested one. That is safe unless the application
 * was built for a later release, or has a gmp-netpoll, which uses the internals of exactly its own
 * release. Either would fail only when the missing method is first called.
 */
final class NestedGmp {
  private static final Pattern JAR = Pattern.compile("(?:.*/)?gmp-(core|netpoll)-(\\d[^/]*)\\.jar");

  private NestedGmp() {}

  /** Throws {@code IllegalArgumentException}, naming a jar that does not fit. */
  static void check(String agentVersion, String classPath) {
    for (String entry : classPath.split(File.pathSeparator, -1)) {
      for (String name : nestedFiles(Path.of(entry))) {
        Matcher jar = JAR.matcher(name);
        if (jar.matches() && !fits(jar.group(1), jar.group(2), agentVersion)) {
          throw new IllegalArgumentException(
              "%s in %s cannot run on the agent's gmp-core %s; use the same release for both"
                  .formatted(name, Path.of(entry).toAbsolutePath(), agentVersion));
        }
      }
    }
  }

  private static boolean fits(String artifact, String version, String agentVersion) {
    return artifact.equals("core")
        ? Version.parse(version).compareTo(Version.parse(agentVersion)) <= 0
        : version.equals(agentVersion);
  }

  private static List<String> nestedFiles(Path entry) {
    if (Files.isDirectory(entry)) {
      var names = new ArrayList<String>();
      for (Layout layout : Layout.values()) {
        String[] files = entry.resolve(layout.lib).toFile().list();
        for (String file : files == null ? new String[0] : files) {
          names.add(layout.lib + file);
        }
      }
      return names;
    }
    try (var jar = new ZipFile(entry.toFile())) {
      return jar.stream().map(ZipEntry::getName).filter(name -> name.endsWith(".jar")).toList();
    } catch (IOException e) {
      return List.of(); // The JVM, too, skips a class path entry that it cannot read.
    }
  }
}
