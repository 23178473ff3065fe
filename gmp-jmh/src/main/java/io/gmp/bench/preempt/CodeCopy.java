package io.gmp.bench.preempt;

import io.gmp.internal.weave.Weave;
import java.io.IOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A private copy of a workload's package and of some libraries, so that one JVM can run the same
 * code woven and unwoven. The weaving is done by the build-time command, in a JVM of its own.
 */
public final class CodeCopy extends URLClassLoader {
  private final Path directory;
  private final Class<?> workload;

  /** Copies the package of {@code workload}, and the jar of each library class. */
  public CodeCopy(Class<?> workload, Class<?>... libraries) throws IOException, URISyntaxException {
    super(new URL[0], workload.getClassLoader());
    this.workload = workload;
    directory = Files.createTempDirectory("gmp-code");
    String packagePath = workload.getPackageName().replace('.', '/');
    Path root = directory.resolve("classes");
    Path classes = Files.createDirectories(root.resolve(packagePath));
    try (Stream<Path> files = Files.list(home(workload).resolve(packagePath))) {
      for (Path file : files.toList()) {
        Files.copy(file, classes.resolve(file.getFileName()));
      }
    }
    addURL(root.toUri().toURL());
    for (Class<?> library : libraries) {
      Path jar = home(library);
      addURL(Files.copy(jar, directory.resolve(jar.getFileName())).toUri().toURL());
    }
  }

  /** Weaves the copy, before anything is loaded from it. Any warning is a failure. */
  public CodeCopy weave() throws IOException, InterruptedException, URISyntaxException {
    var command = new ArrayList<String>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-cp", home(Weave.class).toString()));
    command.add(Weave.class.getName());
    for (URL place : getURLs()) {
      command.add(Path.of(place.toURI()).toString());
    }
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = process.inputReader().readAllAsString();
    if (process.waitFor() != 0 || output.contains("is not woven")) {
      throw new IOException(output);
    }
    return this;
  }

  /** Returns a new instance of the copied workload, as one of the interfaces it implements. */
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  public <T> T newWorkload() throws ReflectiveOperationException {
    return (T) loadClass(workload.getName()).getConstructor().newInstance();
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      if (loaded != null) {
        return loaded;
      }
      boolean copied = findResource(name.replace('.', '/') + ".class") != null;
      return copied ? findClass(name) : super.loadClass(name, resolve);
    }
  }

  @Override
  public void close() throws IOException {
    super.close();
    try (Stream<Path> files = Files.walk(directory)) {
      for (Path file : files.toList().reversed()) {
        Files.delete(file);
      }
    }
  }

  private static Path home(Class<?> type) throws URISyntaxException {
    return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
  }
}
