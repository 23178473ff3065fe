package io.gmp.bench.preempt;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.ImmutableList;
import io.gmp.Scheduler;
import io.gmp.Task;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassHierarchyResolver;
import java.lang.classfile.ClassModel;
import java.lang.classfile.constantpool.ClassEntry;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.StreamSupport;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import workloads.LibraryTour;

/** Guava and Jackson, woven whole and without a warning. */
@Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class WovenLibrariesTest {
  private static CodeCopy woven;

  @BeforeAll
  static void weave() throws Exception {
    woven =
        new CodeCopy(LibraryTour.class, ImmutableList.class, ObjectMapper.class, JsonParser.class);
    woven.weave();
  }

  @AfterAll
  static void delete() throws Exception {
    woven.close();
  }

  @Test
  void everyClassVerifies() throws Exception {
    var classFiles =
        ClassFile.of(
            ClassFile.ClassHierarchyResolverOption.of(
                ClassHierarchyResolver.ofResourceParsing(woven).cached()));
    for (Path jar : jars()) {
      int withSafePoints = 0;
      try (var zip = new ZipFile(jar.toFile())) {
        for (ZipEntry entry : zip.stream().filter(WovenLibrariesTest::isClass).toList()) {
          ClassModel model = classFiles.parse(zip.getInputStream(entry).readAllBytes());
          withSafePoints += linksToGmp(model) ? 1 : 0;
          if (entry.getName().startsWith("META-INF/versions/")) {
            // The JVM would load only one version of it.
            assertEquals(List.of(), classFiles.verify(model), entry.getName());
          } else {
            String name = model.thisClass().asInternalName().replace('/', '.');
            assertSame(woven, Class.forName(name, true, woven).getClassLoader());
          }
        }
      }
      assertTrue(withSafePoints > 100, jar + " has " + withSafePoints + " woven classes");
    }
  }

  @Test
  void weavingAgainChangesNothing() throws Exception {
    List<Integer> before = hashes();
    woven.weave();
    assertEquals(before, hashes());
  }

  @Test
  void workGivesTheSameResultsWhileItIsPreempted() throws Exception {
    String expected = new LibraryTour().call();
    Callable<String> sharedTour = woven.newWorkload();
    assertEquals(expected, sharedTour.call());

    // They share one P, and none ends until all have started.
    int goroutines = 4;
    var started = new AtomicInteger();
    var builder = Scheduler.builder().maxProcs(1).maxOverrun(0).timeSlice(Duration.ofMillis(1));
    try (Scheduler scheduler = builder.build()) {
      var tasks = new ArrayList<Task<Integer>>();
      for (int i = 0; i < goroutines; i++) {
        tasks.add(
            scheduler.async(
                () -> {
                  started.incrementAndGet();
                  int tours = 0;
                  for (; tours < 5 || started.get() < goroutines; tours++) {
                    assertEquals(expected, sharedTour.call());
                  }
                  return tours;
                }));
      }
      for (Task<Integer> task : tasks) {
        task.await();
      }
    }
  }

  private static List<Path> jars() throws Exception {
    var jars = new ArrayList<Path>();
    for (URL place : woven.getURLs()) {
      jars.add(Path.of(place.toURI()));
    }
    return jars.stream().filter(Files::isRegularFile).toList();
  }

  private static List<Integer> hashes() throws Exception {
    var hashes = new ArrayList<Integer>();
    for (Path jar : jars()) {
      hashes.add(Arrays.hashCode(Files.readAllBytes(jar)));
    }
    return hashes;
  }

  private static boolean isClass(ZipEntry entry) {
    return entry.getName().endsWith(".class") && !entry.getName().endsWith("module-info.class");
  }

  private static boolean linksToGmp(ClassModel model) {
    return StreamSupport.stream(model.constantPool().spliterator(), false)
        .anyMatch(
            e -> e instanceof ClassEntry type && type.name().equalsString("io/gmp/SafePoints"));
  }
}
