package io.gmp.internal.weave;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.attribute.ModuleAttribute;
import java.lang.constant.ModuleDesc;
import java.lang.module.ModuleDescriptor;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The build-time command, on directories and jars. */
class WeaveTest {
  private static final byte[] PLAIN = new Maze(1).classFile;
  private static final byte[] WOVEN =
      new Weaver(PackageFilter.parse(""), unused -> {}).weave("", PLAIN);

  @TempDir Path scratch;
  private Path classes;
  private Path maze;

  @BeforeEach
  void writeOneClass() throws IOException {
    classes = scratch.resolve("my classes");
    maze = write("Maze.class", PLAIN);
  }

  @Test
  void weavesADirectoryOnceAndLeavesNothingBehind() throws IOException {
    Tools.weave(classes).assertIs(0, "changed 1 class files");
    assertArrayEquals(WOVEN, Files.readAllBytes(maze));

    Files.setLastModifiedTime(maze, FileTime.fromMillis(0));
    Tools.weave(classes).assertIs(0, "changed 0 class files");
    assertEquals(FileTime.fromMillis(0), Files.getLastModifiedTime(maze));
    try (Stream<Path> files = Files.list(classes)) {
      assertEquals(List.of(maze), files.toList());
    }
  }

  @Test
  void replacesAFileRatherThanWriteIntoItAndKeepsItsPermissions() throws IOException {
    assumeTrue(scratch.getFileSystem().supportedFileAttributeViews().contains("posix"));
    Files.setPosixFilePermissions(maze, PosixFilePermissions.fromString("r--r-----"));
    Path oldFile = Files.createLink(scratch.resolve("link"), maze);

    Tools.weave(classes).assertIs(0, "changed 1");
    assertArrayEquals(PLAIN, Files.readAllBytes(oldFile));
    assertEquals("r--r-----", PosixFilePermissions.toString(Files.getPosixFilePermissions(maze)));
  }

  @Test
  void followsThePackageList() {
    Tools.weave("--packages", "com.acme", classes).assertIs(0, "changed 0");
    Tools.weave("--packages=-Maze", classes).assertIs(0, "changed 0");
    Tools.weave(classes, "--packages=").assertIs(0, "changed 1");
  }

  @Test
  void aBrokenClassIsNamedAndTheRestAreWoven() throws IOException {
    Path broken = write("a/Broken.class", new byte[] {1, 2, 3});

    Tools.weave(classes).assertIs(0, "a/Broken.class in " + classes + " is not woven");
    assertArrayEquals(new byte[] {1, 2, 3}, Files.readAllBytes(broken));
    assertArrayEquals(WOVEN, Files.readAllBytes(maze));
  }

  @Test
  void wrongArgumentsChangeNothing() throws IOException {
    Tools.weave().assertIs(2, "no path given");
    Tools.weave(classes, scratch.resolve("typo")).assertIs(2, "typo does not exist");
    Tools.weave(classes, scratch.resolve("typo") + "/*").assertIs(2, "cannot list");
    Tools.weave(classes, "").assertIs(2, "a path is empty");
    Tools.weave(maze).assertIs(2, "name the directory");
    Tools.weave(classes, "--verbose").assertIs(2, "unknown option --verbose");
    Tools.weave(classes, "--packages").assertIs(2, "needs a list");
    Tools.weave(classes, "--packages=a..b").assertIs(2, "\"a..b\"");
    Tools.weave(classes, "--help").assertIs(0, "Usage");
    assertArrayEquals(PLAIN, Files.readAllBytes(maze));
  }

  @Test
  void aFileThatIsNoJarIsNamed() throws IOException {
    Path notes = Files.writeString(scratch.resolve("notes.jar"), "no archive");

    Tools.weave(notes).assertIs(1, "cannot weave " + notes);
    assertEquals("no archive", Files.readString(notes));
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, 0, ClassFile.ACC_STATIC_PHASE})
  void aWovenModuleRequiresGmpAtRunTime(int gmpFlagsBefore) throws IOException {
    Path descriptor = write("module-info.class", descriptor(gmpFlagsBefore));

    Tools.weave(classes).assertIs(0, gmpFlagsBefore == 0 ? "changed 1" : "changed 2");
    assertTrue(requiresGmp(Files.readAllBytes(descriptor)));
    Tools.weave(classes).assertIs(0, "changed 0");
  }

  @Test
  void aModuleWithNothingWovenStaysFreeOfGmp() throws IOException {
    Path descriptor = write("other/module-info.class", descriptor(-1));

    Tools.weave(classes).assertIs(0, "changed 1");
    assertFalse(requiresGmp(Files.readAllBytes(descriptor)));
  }

  @Test
  void aModuleWithABrokenDescriptorIsLeftWhole() throws IOException {
    write("module-info.class", PLAIN);

    Tools.weave(classes).assertIs(0, "module-info.class, is not woven");
    assertArrayEquals(PLAIN, Files.readAllBytes(maze));
  }

  @ParameterizedTest
  @ValueSource(strings = {"--no-manifest", "--no-compress"})
  void weavesEveryVersionInAJarAndKeepsAllElse(String jarFlags) throws IOException {
    write("META-INF/versions/11/Maze.class", PLAIN);
    write("data.txt", "data".repeat(100).getBytes(UTF_8));
    Path jar = jar(jarFlags);
    List<String> before = table(jar);

    Tools.weave(scratch + "/*").assertIs(0, "changed 2 class files in " + jar);
    assertEquals(before, table(jar));
    assertArrayEquals(WOVEN, read(jar, "Maze.class"));
    assertArrayEquals(WOVEN, read(jar, "META-INF/versions/11/Maze.class"));
    assertEquals("data".repeat(100), new String(read(jar, "data.txt"), UTF_8));
    Tools.weave(jar).assertIs(0, "changed 0");
  }

  @Test
  void aVersionedDescriptorSpeaksForTheWholeJar() throws IOException {
    Path descriptor = write("META-INF/versions/9/module-info.class", descriptor(-1));

    Tools.weave(classes).assertIs(0, "changed 2");
    assertTrue(requiresGmp(Files.readAllBytes(descriptor)));
  }

  @Test
  void aSignedJarIsLeftWithAWarning() throws IOException {
    write("META-INF/ACME.SF", new byte[0]);
    write("META-INF/ACME.RSA", new byte[0]);

    assertLeftAlone(jar("--no-manifest"), "it is signed");
  }

  private static void assertLeftAlone(Path jar, String reason) throws IOException {
    byte[] before = Files.readAllBytes(jar);
    Tools.weave(jar).assertIs(0, jar + " is not woven: " + reason);
    assertArrayEquals(before, Files.readAllBytes(jar));
  }

  private Path write(String name, byte[] contents) throws IOException {
    Path file = classes.resolve(name);
    Files.createDirectories(file.getParent());
    return Files.write(file, contents);
  }

  private Path jar(String flags) {
    Path jar = scratch.resolve("lib.jar");
    Tools.run("jar", "-c", "--date=2020-02-02T00:00:00Z", flags, "-f", jar, "-C", classes, ".");
    return jar;
  }

  private static List<String> table(Path jar) throws IOException {
    try (var zip = new ZipFile(jar.toFile())) {
      return zip.stream().map(e -> e + " " + e.getTimeLocal() + " " + e.getMethod()).toList();
    }
  }

  private static byte[] read(Path jar, String name) throws IOException {
    try (var zip = new ZipFile(jar.toFile())) {
      return zip.getInputStream(zip.getEntry(name)).readAllBytes();
    }
  }

  /** A descriptor that requires gmp with these flags, or not at all if they are negative. */
  private static byte[] descriptor(int gmpFlags) {
    return ClassFile.of()
        .buildModule(
            ModuleAttribute.of(
                ModuleDesc.of("app"),
                module -> {
                  module.requires(ModuleDesc.of("java.base"), ClassFile.ACC_MANDATED, null);
                  if (gmpFlags >= 0) {
                    module.requires(ModuleDesc.of("io.gmp"), gmpFlags, null);
                  }
                }));
  }

  private static boolean requiresGmp(byte[] descriptor) {
    return ModuleDescriptor.read(ByteBuffer.wrap(descriptor)).requires().stream()
        .anyMatch(each -> each.name().equals("io.gmp") && each.modifiers().equals(Set.of()));
  }
}
