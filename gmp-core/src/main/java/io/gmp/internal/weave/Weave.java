package io.gmp.internal.weave;

import io.gmp.internal.jdk.JdkFeatures;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** Weaves at build time. Users' builds name this class, so its name and arguments are stable. */
public final class Weave {
  static final int FAILURE = 1;
  static final int MISUSE = 2;

  private static final String PACKAGES = "--packages";
  private static final String USAGE =
      """
      Usage: java -jar gmp-core.jar [--packages LIST] PATH...
      Adds safe points to compiled classes, in place.
        PATH  a directory of classes, a jar, a Spring Boot executable jar, a war,
              or DIRECTORY/* for the jars in it
        LIST  what to weave, such as com.acme,-com.acme.generated; by default everything
      """;

  private Weave() {}

  /**
   * Runs the command. Its status is 0 if it finished, with or without warnings, 1 if a file was
   * refused or could not be read or written, and 2 if the arguments or the JDK were wrong.
   *
   * @param args as the usage text says
   */
  public static void main(String[] args) {
    int status = run(List.of(args), System.out, System.err);
    if (status != 0) {
      System.exit(status);
    }
  }

  static int run(List<String> args, PrintStream out, PrintStream err) {
    if (args.contains("--help") || args.contains("-h")) {
      out.print(USAGE);
      return 0;
    }
    try {
      JdkFeatures.requireWeaving();
    } catch (IllegalStateException e) {
      err.println("gmp: " + e.getMessage());
      return MISUSE;
    }
    Request request;
    try {
      request = Request.parse(args);
    } catch (IllegalArgumentException e) {
      err.println("gmp: " + e.getMessage());
      err.print(USAGE);
      return MISUSE;
    }
    var weaver = new Weaver(request.filter, warning -> err.println("gmp: " + warning));
    try (var replacements = new Replacements()) {
      var archives = new ArchiveWeaver(weaver, replacements);
      var report = new ArrayList<String>();
      for (Path path : request.paths) {
        try {
          report.add("gmp: changed " + archives.weave(path) + " class files in " + path);
        } catch (IOException | UncheckedIOException e) {
          err.println(
              "gmp: cannot weave " + path + ": " + (e instanceof Refusal ? e.getMessage() : e));
          err.println("gmp: nothing was changed");
          return FAILURE;
        }
      }
      replacements.commit();
      report.forEach(out::println);
      return 0;
    } catch (IOException e) {
      err.println("gmp: cannot write: " + e);
      return FAILURE;
    }
  }

  private record Request(PackageFilter filter, List<Path> paths) {
    static Request parse(List<String> args) {
      var packages = new StringJoiner(",");
      var places = new ArrayList<String>();
      for (Iterator<String> rest = args.iterator(); rest.hasNext(); ) {
        String arg = rest.next();
        if (arg.startsWith(PACKAGES + "=")) {
          packages.add(arg.substring(PACKAGES.length() + 1));
        } else if (arg.equals(PACKAGES)) {
          require(rest.hasNext(), PACKAGES + " needs a list");
          packages.add(rest.next());
        } else {
          require(!arg.startsWith("-"), "unknown option " + arg);
          require(!arg.isBlank(), "a path is empty"); // It would mean the working directory.
          places.add(arg);
        }
      }
      require(!places.isEmpty(), "no path given");
      return new Request(
          PackageFilter.parse(packages.toString()),
          places.stream().flatMap(place -> expand(place).stream()).toList());
    }

    /** Expands a final star to the jars in that directory: build tools use no shell that would. */
    private static List<Path> expand(String place) {
      if (!place.endsWith("*")) {
        Path path = Path.of(place);
        require(Files.exists(path), place + " does not exist");
        require(
            Files.isDirectory(path) || !place.endsWith(".class"), "name the directory of " + place);
        return List.of(path);
      }
      try (Stream<Path> files = Files.list(Path.of(place.substring(0, place.length() - 1)))) {
        return files.filter(file -> Archive.isJar(file.toString())).sorted().toList();
      } catch (IOException e) {
        throw new IllegalArgumentException("cannot list " + place + ": " + e, e);
      }
    }

    private static void require(boolean condition, String otherwise) {
      if (!condition) {
        throw new IllegalArgumentException(otherwise);
      }
    }
  }
}
