package io.gmp.internal.weave;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/**
 * Works out how weaving changes a directory or a jar, and adds that to the {@link Replacements}.
 *
 * <p>An archive with a {@link Layout} is an application: its classes and its nested jars are woven.
 * Any other is a library. A library that cannot be woven is left whole with a warning, since the
 * program runs correctly with it. Whatever would break the program is a {@link Refusal}.
 */
final class ArchiveWeaver {
  private static final String SAFE_POINTS = SafePointCall.OWNER_NAME.replace('.', '/') + ".class";
  private static final Pattern VERSION_DIRECTORY = Pattern.compile("META-INF/versions/\\d+/$");
  private static final String SIGNED = "it is signed; weave before signing, or use the agent";

  private final Weaver weaver;
  private final Replacements replacements;

  ArchiveWeaver(Weaver weaver, Replacements replacements) {
    this.weaver = weaver;
    this.replacements = replacements;
  }

  /** New contents by name, each after the files that it needs at run time. */
  private static final class Changes {
    final Map<String, Contents> files = new LinkedHashMap<>();

    /** Includes those in nested jars. */
    int classFiles;

    void addClassFile(String name, byte[] classFile) {
      files.put(name, Contents.of(classFile));
      classFiles++;
    }

    Changes then(Changes later) {
      files.putAll(later.files);
      classFiles += later.classFiles;
      return this;
    }
  }

  /** Returns the number of class files that will change. */
  int weave(Path path) throws IOException {
    Path real = path.toRealPath();
    return Files.isDirectory(real)
        ? weaveDirectory(path.toString(), real)
        : weaveJar(path.toString(), real);
  }

  private int weaveDirectory(String label, Path root) throws IOException {
    Archive archive = Archive.ofDirectory(label, root);
    Layout layout = Layout.of(archive);
    Changes changes = layout == null ? library(archive) : application(archive, layout);
    changes.files.forEach((name, contents) -> replacements.add(root.resolve(name), contents));
    return changes.classFiles;
  }

  private int weaveJar(String label, Path file) throws IOException {
    try (var jar = new ZipFile(file.toFile())) {
      Archive archive = Archive.ofJar(label, jar);
      Layout layout = Layout.of(archive);
      Changes changes = layout == null ? plainJar(archive) : application(archive, layout);
      if (changes.classFiles > 0) {
        replacements.add(file, copy(jar, changes));
      }
      return changes.classFiles;
    }
  }

  private Changes plainJar(Archive archive) throws IOException {
    for (Map.Entry<String, Contents> file : archive.files().entrySet()) {
      if (Archive.isJar(file.getKey()) && !archive.has(SAFE_POINTS) && holdsGmp(file.getValue())) {
        throw new Refusal(
            "it carries gmp in "
                + file.getKey()
                + ", but is neither a Spring Boot jar nor a war;"
                + " weave its parts before they are packaged, or use the agent");
      }
    }
    Changes changes = library(archive);
    if (changes.classFiles > 0
        && !archive.has(SAFE_POINTS)
        && archive.manifestHas("Main-Class")
        && !archive.manifestHas("Class-Path")) {
      weaver.warn(archive.label() + " holds no gmp, so java -jar now needs the agent to run it");
    }
    return changes;
  }

  private Changes library(Archive archive) throws IOException {
    Changes changes = classes(archive, "");
    if (changes.classFiles > 0 && archive.isSigned()) {
      weaver.leftAlone(archive.label(), SIGNED);
      return new Changes();
    }
    for (String name : archive.files().keySet()) {
      if (Archive.isJar(name)) {
        weaver.leftAlone(name + " in " + archive.label(), "it is not in BOOT-INF or WEB-INF");
      }
    }
    return changes;
  }

  private Changes application(Archive archive, Layout layout) throws IOException {
    // A launcher runs before the nested jars are on any class path, so it could not link to gmp.
    boolean hasLauncher = archive.manifestHas("Main-Class") && !archive.has(SAFE_POINTS);
    Changes changes = classes(archive, hasLauncher ? layout.classes : "");
    boolean hasGmp = archive.has(layout.classes + SAFE_POINTS) || archive.has(SAFE_POINTS);
    for (Map.Entry<String, Contents> file : archive.files().entrySet()) {
      if (layout.isLibrary(file.getKey())) {
        hasGmp |= weaveNested(archive, file.getKey(), file.getValue(), changes);
      }
    }
    if (changes.classFiles == 0) {
      return changes;
    }
    if (archive.isSigned()) {
      throw new Refusal(SIGNED);
    }
    return hasGmp ? changes : supplyGmp(archive, layout).then(changes);
  }

  /** Adds the woven jar to {@code outer}, and returns whether that jar holds gmp. */
  private boolean weaveNested(Archive parent, String name, Contents contents, Changes outer)
      throws IOException {
    String label = name + " in " + parent.label();
    Path file = extract(contents);
    boolean holdsGmp = false;
    try (var jar = new ZipFile(file.toFile())) {
      Archive archive = Archive.ofJar(label, jar);
      holdsGmp = archive.has(SAFE_POINTS);
      Changes changes = library(archive);
      if (changes.classFiles > 0) {
        outer.files.put(name, copy(jar, changes));
        outer.classFiles += changes.classFiles;
      }
    } catch (ZipException | Refusal e) {
      weaver.leftAlone(label, String.valueOf(e.getMessage()));
    }
    Files.delete(file);
    return holdsGmp;
  }

  /** Only a Spring Boot application gets a copy: a server may share its own among its wars. */
  private Changes supplyGmp(Archive archive, Layout layout) throws IOException {
    var changes = new Changes();
    if (!archive.manifestHas("Start-Class")) {
      weaver.warn(archive.label() + " holds no gmp-core, so its server must now provide it");
      return changes;
    }
    Path own = OwnJar.path();
    if (own == null) {
      throw new Refusal(
          "it holds no gmp-core, which woven classes need;"
              + " add that dependency, or run the weaver from gmp-core.jar");
    }
    String version = OwnJar.version();
    String fileName = version == null ? "gmp-core.jar" : "gmp-core-" + version + ".jar";
    changes.files.putAll(layout.addLibrary(archive, fileName, Contents.of(own)));
    weaver.warn(archive.label() + " holds no gmp-core, so it gets " + layout.lib + fileName);
    return changes;
  }

  /** Weaves the classes below a directory, and makes the modules that hold them require gmp. */
  private Changes classes(Archive archive, String directory) throws IOException {
    var classes = new Changes();
    var descriptors = new LinkedHashMap<String, Contents>();
    for (Map.Entry<String, Contents> file : archive.files().entrySet()) {
      String name = file.getKey();
      if (!name.startsWith(directory) || !name.endsWith(".class")) {
        continue;
      }
      refuseRelocatedGmp(archive, name);
      if (name.equals(Descriptors.FILE_NAME) || name.endsWith("/" + Descriptors.FILE_NAME)) {
        descriptors.put(name, file.getValue());
      } else {
        byte[] woven = weaver.weave(name + " in " + archive.label(), file.getValue().bytes());
        if (woven != null) {
          classes.addClassFile(name, woven);
        }
      }
    }
    var modules = new Changes();
    for (Map.Entry<String, Contents> file : descriptors.entrySet()) {
      String module = moduleDirectory(file.getKey());
      if (classes.files.keySet().stream().anyMatch(woven -> woven.startsWith(module))) {
        try {
          byte[] descriptor = Descriptors.requireGmp(file.getValue().bytes());
          if (descriptor != null) {
            modules.addClassFile(file.getKey(), descriptor);
          }
        } catch (RuntimeException e) {
          weaver.leftAlone(archive.label() + ", for its " + file.getKey() + ",", e);
          return new Changes();
        }
      }
    }
    return modules.then(classes);
  }

  /** A renamed scheduler would itself be woven, and safe points would not link to it. */
  private static void refuseRelocatedGmp(Archive archive, String name) throws Refusal {
    if (name.endsWith("/SafePoints.class") && !name.endsWith(SAFE_POINTS)) {
      String directory = name.substring(0, name.lastIndexOf('/'));
      if (archive.has(directory + "/Goroutine.class")) {
        throw new Refusal("it holds gmp relocated to " + directory + "; weave before relocating");
      }
    }
  }

  /** A descriptor among a multi-release jar's versions describes the whole jar. */
  private static String moduleDirectory(String descriptor) {
    String directory = descriptor.substring(0, descriptor.lastIndexOf('/') + 1);
    return VERSION_DIRECTORY.matcher(directory).replaceFirst("");
  }

  private boolean holdsGmp(Contents nestedJar) throws IOException {
    try (var jar = new ZipFile(extract(nestedJar).toFile())) {
      return jar.getEntry(SAFE_POINTS) != null;
    } catch (ZipException e) {
      return false; // Data that is only named like a jar.
    }
  }

  private Path extract(Contents contents) throws IOException {
    Path file = replacements.newScratchFile();
    try (InputStream in = contents.open();
        OutputStream out = Files.newOutputStream(file)) {
      in.transferTo(out);
    }
    return file;
  }

  private Contents copy(ZipFile jar, Changes changes) throws IOException {
    Path copy = replacements.newScratchFile();
    JarCopy.write(jar, changes.files, copy);
    return Contents.of(copy);
  }
}
