package io.gmp.internal.weave;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jctools.queues.MessagePassingQueue;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The jar as an agent and as a command, in a JVM of its own. */
class AgentTest {
  /** Knows nothing of gmp. */
  private static final String LIBRARY =
      """
      package lib;
      public class Spin {
        public static volatile boolean started, stop;
        public static void spin() { started = true; while (!stop) {} }
      }
      """;

  /** With one P and no overrun, the second goroutine runs only if the first is preempted. */
  private static final String MAIN =
      """
      package app;
      import io.gmp.Scheduler;
      public class Main {
        public static void main(String[] args) throws Exception {
          try (var scheduler = Scheduler.builder().maxProcs(1).maxOverrun(0).build()) {
            var hog = scheduler.spawn(lib.Spin::spin);
            while (!lib.Spin.started) Thread.yield();
            scheduler.run(() -> lib.Spin.stop = true);
            hog.join();
          }
          System.out.println("preempted");
        }
      }
      """;

  /** Knows nothing of gmp. A virtual thread's description ends with its carrier's name. */
  private static final String UNEDITED =
      """
      package app;
      public class Unedited {
        public static void main(String[] args) throws Exception {
          Thread.startVirtualThread(() -> System.out.println(Thread.currentThread())).join();
        }
      }
      """;

  private static final String ISOLATED =
      """
      package app;
      import java.net.*;
      public class Isolated {
        public static void main(String[] args) throws Exception {
          var loader = new URLClassLoader(new URL[] {java.nio.file.Path.of(args[0]).toUri().toURL()}, null);
          Class<?> spin = loader.loadClass("lib.Spin");
          spin.getField("stop").set(null, true);
          spin.getMethod("spin").invoke(null);
          System.out.println("ran");
        }
      }
      """;

  /** Only the packaged jar has JCTools inside it. These tests run on the compiled classes. */
  private static final String JCTOOLS = "org.jctools.core";

  @TempDir static Path scratch;
  private static Path gmp;
  private static Path library;
  private static Path app;
  private static String path;

  @BeforeAll
  static void build() throws Exception {
    gmp = Tools.gmpCoreJar(scratch);
    library = compileLibrary("lib");
    String classPath = join(gmp, library);
    app = Tools.javac(scratch.resolve("app"), List.of("-cp", classPath), MAIN, UNEDITED, ISOLATED);
    path = join(app, gmp, Tools.home(MessagePassingQueue.class));
  }

  @Test
  void preemptsOnTheClassPath() throws Exception {
    assertPreempts("-javaagent:" + gmp, "-cp", join(path, library), "app.Main");
  }

  @Test
  void adoptsVirtualThreadsOnlyWhenAsked() throws Exception {
    Tools.java(scratch, "-javaagent:" + gmp + "=--adopt", "-cp", path, "app.Unedited")
        .assertIs(0, "@gmp-m");
    Tools.java(scratch, "-javaagent:" + gmp + "=lib", "-cp", path, "app.Unedited")
        .assertIs(0, "@ForkJoinPool");
  }

  @Test
  void adoptsAndWeavesTogether() throws Exception {
    String agent = "-javaagent:" + gmp + "=--adopt,lib";
    Tools.java(scratch, agent, "-cp", path, "app.Unedited").assertIs(0, "@gmp-m");
    assertPreempts(agent, "-cp", join(path, library), "app.Main");
  }

  @Test
  void preemptsInANamedModuleThatDoesNotRequireGmp() throws Exception {
    assertPreempts(
        "-javaagent:" + gmp + "= lib.*, -lib.other",
        "--module-path=" + modulePath(library),
        "--add-modules=lib,io.gmp," + JCTOOLS,
        "--class-path=" + app,
        "app.Main");
  }

  @Test
  void aModuleWovenByTheCommandBringsInGmpAndNeedsNoAgent() throws Exception {
    Path woven = compileLibrary("woven");
    String modulePath = modulePath(woven);
    Tools.java(scratch, "-jar", gmp, woven).assertIs(0, "changed 2");

    // Only what lib requires is there, which leaves out java.instrument.
    String roots = "lib," + JCTOOLS;
    assertPreempts(
        "-p",
        modulePath,
        "--limit-modules=" + roots,
        "--add-modules=" + roots,
        "-cp",
        app,
        "app.Main");
  }

  @Test
  void aClassWhoseLoaderCannotSeeGmpRunsUnwovenWithAWarning() throws Exception {
    var outcome = Tools.java(scratch, "-javaagent:" + gmp, "-cp", path, "app.Isolated", library);

    outcome.assertIs(0, "ran");
    outcome.assertIs(0, "lib.Spin is not woven: its java.net.URLClassLoader cannot load io.gmp");
  }

  @Test
  void anExcludedClassIsNotEvenTried() throws Exception {
    String agent = "-javaagent:" + gmp + "=-lib";

    assertEquals(
        List.of("ran"), Tools.java(scratch, agent, "-cp", path, "app.Isolated", library).lines());
  }

  @Test
  void aMalformedListStopsTheJvmWithOneLine() throws Exception {
    var outcome = Tools.java(scratch, "-javaagent:" + gmp + "=a..b", "-cp", path, "app.Main");

    outcome.assertIs(2, "gmp agent: \"a..b\" names no package");
    assertFalse(outcome.output().strip().contains("\n"), outcome.output());
  }

  private static void assertPreempts(Object... args) throws Exception {
    assertEquals(List.of("preempted"), Tools.java(scratch, args).lines());
  }

  private static Path compileLibrary(String directory) throws Exception {
    return Tools.javac(
        scratch.resolve(directory), List.of(), LIBRARY, "module lib { exports lib; }");
  }

  private static String modulePath(Path lib) throws Exception {
    assumeTrue(
        Files.exists(Tools.home(Agent.class).resolve("module-info.class")),
        "gmp was compiled without its module descriptor");
    return join(lib, gmp, Tools.home(MessagePassingQueue.class));
  }

  private static String join(Object... entries) {
    return String.join(
        File.pathSeparator, List.of(entries).stream().map(Object::toString).toList());
  }
}
