package io.gmp.apps;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * An application server can undeploy a program that brought gmp with it. Each use has a new JVM, so
 * that it is gmp's goroutine that starts whichever of the JDK's threads and caches it needs.
 */
class UnloadTest {
  @ParameterizedTest
  @EnumSource
  void aClosedSchedulerLeavesNoThreadAndFreesItsClassLoader(Tenant.Use use) throws Exception {
    assertEquals("threads left: [], loader collected: true", host(use.name()));
  }

  @Test
  void anOpenSchedulerKeepsBoth() throws Exception {
    String report = host(Tenant.LEAVE_OPEN);
    assertTrue(report.matches("threads left: .*tenant-sysmon.*, loader collected: false"), report);
  }

  private static String host(String use) throws Exception {
    return ChildJvm.run(List.of(), Host.class, use).strip();
  }

  /** The server. It never loads gmp itself. */
  static final class Host {
    /** One collection is enough, but for what a cleaner or an ending thread has yet to let go. */
    private static final int COLLECTIONS = 50;

    public static void main(String[] args) throws Exception {
      Reference<ClassLoader> loader = deploy(args[0]);
      List<String> threads =
          Thread.getAllStackTraces().keySet().stream()
              .map(Thread::getName)
              .filter(name -> name.startsWith("tenant"))
              .toList();
      for (int i = 0; i < COLLECTIONS && !loader.refersTo(null); i++) {
        System.gc();
        Thread.sleep(i);
      }
      System.out.println(
          "threads left: " + threads + ", loader collected: " + loader.refersTo(null));
    }

    private static Reference<ClassLoader> deploy(String use) throws Exception {
      var urls = new ArrayList<URL>();
      for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
        urls.add(Path.of(entry).toUri().toURL());
      }
      Thread thread = Thread.currentThread();
      ClassLoader own = thread.getContextClassLoader();
      // Not closed, since an open scheduler still loads classes.
      var loader =
          new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
      try {
        thread.setContextClassLoader(loader);
        loader.loadClass("io.gmp.apps.Tenant").getMethod("run", String.class).invoke(null, use);
        return new WeakReference<>(loader);
      } finally {
        thread.setContextClassLoader(own);
      }
    }
  }
}
