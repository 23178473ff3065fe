package io.gmp.internal.weave;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where an application that carries its libraries as jars keeps them, and its own classes. */
enum Layout {
  SPRING_BOOT("BOOT-INF/"),
  WAR("WEB-INF/");

  final String classes;
  final String lib;

  /** In an executable war: the libraries that a servlet container would otherwise provide. */
  private final String providedLib;

  private final String classPathIndex;
  private final String layersIndex;

  Layout(String root) {
    classes = root + "classes/";
    lib = root + "lib/";
    providedLib = root + "lib-provided/";
    classPathIndex = root + "classpath.idx";
    layersIndex = root + "layers.idx";
  }

  /** Returns null for an ordinary jar or directory of classes. */
  static @Nullable Layout of(Archive archive) {
    for (Layout layout : values()) {
      if (archive.files().keySet().stream()
          .anyMatch(name -> layout.isClass(name) || layout.isLibrary(name))) {
        return layout;
      }
    }
    return null;
  }

  private boolean isClass(String name) {
    return name.startsWith(classes) && name.endsWith(".class");
  }

  boolean isLibrary(String name) {
    return (name.startsWith(lib) || name.startsWith(providedLib)) && Archive.isJar(name);
  }

  /** Returns the files that add a library: the jar itself, and Spring Boot's lists of jars. */
  Map<String, Contents> addLibrary(Archive archive, String fileName, Contents jar)
      throws IOException {
    String name = lib + fileName;
    var files = new LinkedHashMap<String, Contents>();
    files.put(name, jar);

    List<String> classPath = lines(archive, classPathIndex);
    if (!classPath.isEmpty()) {
      classPath.add(item(name));
      files.put(classPathIndex, text(classPath));
    }
    // Extracting layers fails on a file that no layer lists, by its name or by a directory's.
    List<String> layers = lines(archive, layersIndex);
    if (!layers.isEmpty()
        && Stream.of(lib, lib.substring(0, lib.indexOf('/') + 1))
            .noneMatch(directory -> layers.contains("  " + item(directory)))) {
      layers.add(1, "  " + item(name)); // The first layer is the one that changes least often.
      files.put(layersIndex, text(layers));
    }
    return files;
  }

  private static String item(String name) {
    return "- \"" + name + "\"";
  }

  private static List<String> lines(Archive archive, String name) throws IOException {
    Contents index = archive.files().get(name);
    return new ArrayList<>(
        index == null ? List.of() : new String(index.bytes(), UTF_8).lines().toList());
  }

  private static Contents text(List<String> lines) {
    return Contents.of((String.join("\n", lines) + "\n").getBytes(UTF_8));
  }
}
