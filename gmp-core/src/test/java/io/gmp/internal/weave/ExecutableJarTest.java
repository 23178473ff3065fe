package io.gmp.internal.weave;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The build-time command, on jars that hold jars. docs/examples/spring-boot runs a real one. */
class ExecutableJarTest {
  private static final byte[] PLAIN = new Maze(1).classFile;
  private static final byte[] WOVEN =
      new Weaver(PackageFilter.parse(""), warning -> {}).weave("", PLAIN);
  private static final String MANIFEST = "META-INF/MANIFEST.MF";
  private static final String SCRIPT = "#!/bin/sh\nexec java -jar \"$0\" # PK é\n";

  @TempDir Path scratch;

  @ParameterizedTest
  @CsvSource({"BOOT-INF/classes, BOOT-INF/lib", "WEB-INF/classes, WEB-INF/lib-provided"})
  void weavesTheApplicationAndItsLibrariesButNotItsLauncher(String classes, String lib)
      throws IOException {
    Zip library = library().with("META-INF/versions/11/Maze.class", PLAIN);
    Path jar =
        launcher()
            .with(lib + "/z.jar", library)
            .with(classes + "/Maze.class", PLAIN)
            .with(lib + "/gmp.jar", gmp())
            .write("");
    List<String> before = table(jar);

    Tools.weave(jar).assertIs(0, "changed 3 class files");
    assertEquals(before, table(jar));
    assertArrayEquals(PLAIN, read(jar, "Launcher.class"));
    assertArrayEquals(WOVEN, read(jar, classes + "/Maze.class"));
    assertArrayEquals(WOVEN, read(jar, lib + "/z.jar", "Maze.class"));
    assertArrayEquals(WOVEN, read(jar, lib + "/z.jar", "META-INF/versions/11/Maze.class"));
    assertArrayEquals(gmp().bytes(), read(jar, lib + "/gmp.jar"));
    Tools.weave(jar).assertIs(0, "changed 0");
  }

  @Test
  void weavesAnUnpackedApplicationTheSameWay() throws IOException {
    Path directory = scratch.resolve("unpacked");
    for (Map.Entry<String, byte[]> entry : application().entries.entrySet()) {
      Path file = directory.resolve(entry.getKey());
      Files.createDirectories(file.getParent());
      Files.write(file, entry.getValue());
    }

    Tools.weave(directory).assertIs(0, "changed 2");
    assertArrayEquals(PLAIN, Files.readAllBytes(directory.resolve("Launcher.class")));
    assertArrayEquals(WOVEN, read(directory.resolve("BOOT-INF/lib/a.jar"), "Maze.class"));
  }

  @Test
  void aLibraryThatShipsAWebApplicationIsWovenThroughout() throws IOException {
    Path jar = library().with("WEB-INF/classes/Maze.class", PLAIN).write("");

    Tools.weave(jar).assertIs(0, "changed 2");
  }

  @Test
  void keepsALaunchScript() throws IOException {
    Path jar = application().write(SCRIPT);
    assertTrue(jar.toFile().setExecutable(true));

    Tools.weave(jar).assertIs(0, "changed 2");
    byte[] script = SCRIPT.getBytes(UTF_8);
    assertArrayEquals(script, Arrays.copyOf(Files.readAllBytes(jar), script.length));
    assertArrayEquals(WOVEN, read(jar, "BOOT-INF/lib/a.jar", "Maze.class"));
    assertTrue(Files.isExecutable(jar));
  }

  @Test
  void aSignedOrUnreadableLibraryIsNamedAndTheRestIsWoven() throws IOException {
    Zip signed = library().with("META-INF/A.SF", "").with("META-INF/A.EC", "");
    Path jar =
        application()
            .with("META-INF/BOOT.SF", "")
            .with("BOOT-INF/lib/signed.jar", signed)
            .with("BOOT-INF/lib/text.jar", "no archive")
            .write("");

    var outcome = Tools.weave(jar);
    outcome.assertIs(0, "changed 2");
    outcome.assertIs(0, "BOOT-INF/lib/signed.jar in " + jar + " is not woven: it is signed");
    outcome.assertIs(0, "BOOT-INF/lib/text.jar in " + jar + " is not woven");
    assertArrayEquals(signed.bytes(), read(jar, "BOOT-INF/lib/signed.jar"));
  }

  @ParameterizedTest
  @CsvSource({"BOOT-INF/lib/, false", "BOOT-INF/lib/a.jar, true"})
  void anApplicationWithoutGmpGetsTheWeaversJar(String layered, boolean needsALine)
      throws Exception {
    String layer = "- \"dependencies\":\n";
    String member = "  - \"" + layered + "\"\n";
    Path jar =
        withoutGmp()
            .with("BOOT-INF/classpath.idx", "- \"BOOT-INF/lib/a.jar\"\n")
            .with("BOOT-INF/layers.idx", layer + member)
            .write("");
    Path gmp = Tools.gmpCoreJar(scratch);

    Tools.java(scratch, "-jar", gmp, jar).assertIs(0, "it gets BOOT-INF/lib/gmp-core.jar");
    assertArrayEquals(Files.readAllBytes(gmp), read(jar, "BOOT-INF/lib/gmp-core.jar"));
    assertEquals("BOOT-INF/lib/gmp-core.jar 1980-02-01T00:00 0", table(jar).getLast());
    String item = "- \"BOOT-INF/lib/gmp-core.jar\"\n";
    assertEquals("- \"BOOT-INF/lib/a.jar\"\n" + item, text(jar, "BOOT-INF/classpath.idx"));
    assertEquals(
        layer + (needsALine ? "  " + item : "") + member, text(jar, "BOOT-INF/layers.idx"));
  }

  @Test
  void aWarForAServerGetsNoCopyOfGmp() throws IOException {
    Path war = new Zip().with("WEB-INF/lib/a.jar", library()).write("");

    Tools.weave(war).assertIs(0, "its server must now provide it");
    assertArrayEquals(WOVEN, read(war, "WEB-INF/lib/a.jar", "Maze.class"));
    assertNull(read(war, "WEB-INF/lib/gmp-core.jar"));
  }

  @Test
  void aPlainJarSaysWhatItNowNeedsAndWhatWasLeft() throws IOException {
    Path jar = launcher().with("plugins/a.jar", library()).write("");

    var outcome = Tools.weave(jar);
    outcome.assertIs(0, "java -jar now needs the agent");
    outcome.assertIs(0, "plugins/a.jar in " + jar + " is not woven");
  }

  @Test
  void refusesWhatWeavingWouldBreak() throws IOException {
    assertRefused(
        application().with("META-INF/A.SF", "").with("META-INF/A.RSA", "").write(""),
        "it is signed");
    assertRefused(application().write("MZ native launcher"), "it starts with something other");
    assertRefused(application().write("#!/bin/sh\nPK\3\4\n"), "it starts with something other");
    assertRefused(launcher().with("lib/gmp.jar", gmp()).write(""), "it carries gmp in lib/gmp.jar");
    assertRefused(
        library().with("x/SafePoints.class", PLAIN).with("x/Goroutine.class", PLAIN).write(""),
        "it holds gmp relocated to x");
    assertRefused(withoutGmp().write(""), "it holds no gmp-core");
  }

  @Test
  void refusesAResultThatJavaCouldNotRead() throws Exception {
    Zip zip = withoutGmp();
    while (zip.entries.size() < 65_534) { // gmp-core will be the entry that makes it Zip64.
      zip.with("data/" + zip.entries.size() + ".jar", "");
    }
    Path jar = zip.write(SCRIPT);
    byte[] before = Files.readAllBytes(jar);

    Tools.java(scratch, "-jar", Tools.gmpCoreJar(scratch), jar)
        .assertIs(1, "Java could not read the result");
    assertArrayEquals(before, Files.readAllBytes(jar));
  }

  /** The refusal must also spare a jar that was named before it. */
  private void assertRefused(Path jar, String reason) throws IOException {
    Path earlier = library().write("");
    byte[] before = Files.readAllBytes(jar);

    Tools.weave(earlier, jar).assertIs(1, "cannot weave " + jar + ": " + reason);
    assertArrayEquals(before, Files.readAllBytes(jar));
    assertArrayEquals(PLAIN, read(earlier, "Maze.class"));
  }

  private Zip library() {
    return new Zip().with("Maze.class", PLAIN);
  }

  private Zip gmp() {
    return new Zip().with("io/gmp/SafePoints.class", WOVEN);
  }

  private Zip launcher() {
    return new Zip()
        .with(MANIFEST, "Main-Class: Launcher\nStart-Class: Maze\n")
        .with("Launcher.class", PLAIN);
  }

  private Zip withoutGmp() throws IOException {
    return launcher()
        .with("BOOT-INF/classes/Maze.class", PLAIN)
        .with("BOOT-INF/lib/a.jar", library());
  }

  private Zip application() throws IOException {
    return withoutGmp().with("BOOT-INF/lib/gmp.jar", gmp());
  }

  private static List<String> table(Path jar) throws IOException {
    try (var zip = new ZipFile(jar.toFile())) {
      return zip.stream().map(e -> e + " " + e.getTimeLocal() + " " + e.getMethod()).toList();
    }
  }

  private static String text(Path jar, String name) throws IOException {
    return new String(read(jar, name), UTF_8);
  }

  private static byte[] read(Path jar, String name) throws IOException {
    try (var zip = new ZipFile(jar.toFile())) {
      ZipEntry entry = zip.getEntry(name);
      return entry == null ? null : zip.getInputStream(entry).readAllBytes();
    }
  }

  private static byte[] read(Path jar, String nested, String name) throws IOException {
    try (var in = new ZipInputStream(new ByteArrayInputStream(read(jar, nested)))) {
      while (!in.getNextEntry().getName().equals(name)) {}
      return in.readAllBytes();
    }
  }

  /** Builds a jar as Spring Boot does: the jars in it are stored, and all else is deflated. */
  private final class Zip {
    final Map<String, byte[]> entries = new LinkedHashMap<>();

    Zip with(String name, byte[] contents) {
      entries.put(name, contents);
      return this;
    }

    Zip with(String name, String text) {
      return with(name, text.getBytes(UTF_8));
    }

    Zip with(String name, Zip nested) throws IOException {
      return with(name, nested.bytes());
    }

    byte[] bytes() throws IOException {
      return bytesAfter("");
    }

    Path write(String prefix) throws IOException {
      return Files.write(Files.createTempFile(scratch, "app", ".jar"), bytesAfter(prefix));
    }

    private byte[] bytesAfter(String prefix) throws IOException {
      var bytes = new ByteArrayOutputStream();
      bytes.write(prefix.getBytes(UTF_8));
      try (var out = new ZipOutputStream(bytes)) {
        for (Map.Entry<String, byte[]> each : entries.entrySet()) {
          var entry = new ZipEntry(each.getKey());
          entry.setTimeLocal(LocalDateTime.of(2020, 2, 2, 0, 0));
          if (each.getKey().endsWith(".jar")) {
            var crc = new CRC32();
            crc.update(each.getValue());
            entry.setMethod(ZipEntry.STORED);
            entry.setSize(each.getValue().length);
            entry.setCrc(crc.getValue());
          }
          out.putNextEntry(entry);
          out.write(each.getValue());
        }
      }
      return bytes.toByteArray();
    }
  }
}
