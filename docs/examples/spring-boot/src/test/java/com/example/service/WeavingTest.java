package com.example.service;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.net.Net;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.zip.ZipFile;
import org.jctools.queues.MessagePassingQueue;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The packaged gmp-core.jar, as an agent and as a command, on a real executable jar. */
class WeavingTest {
  private static final int REQUESTS = 24;
  private static final int CLIENTS = 4;

  @TempDir Path scratch;
  private Path gmp;
  private Path jctools;
  private ServiceJar service;

  @BeforeEach
  void copyTheService() throws Exception {
    gmp = ServiceJar.home(Go.class);
    jctools = ServiceJar.home(MessagePassingQueue.class);
    service = ServiceJar.copyTo(scratch).withClass(GoroutineRoutes.class);
  }

  @Test
  void theAgentWeavesAServiceThatCarriesGmp() throws Exception {
    addGmp();

    try (var jvm = new Jvm(scratch, "-javaagent:" + gmp, "-jar", service.path())) {
      assertSurvivesLoad(jvm, "/socket", "sent");
      assertWovenAndHealthy(jvm);
    }
  }

  @Test
  void theCommandWeavesAServiceThatCarriesGmp() throws Exception {
    addGmp();
    Jvm.run(0, scratch, "-jar", gmp, service.path());

    try (var jvm = new Jvm(scratch, "-jar", service.path())) {
      assertSurvivesLoad(jvm, "/socket", "sent");
      assertWovenAndHealthy(jvm);
    }
    try (var jar = new ZipFile(service.path().toFile())) {
      var nested = jar.getInputStream(jar.getEntry("BOOT-INF/lib/" + jctools.getFileName()));
      assertArrayEquals(Files.readAllBytes(jctools), nested.readAllBytes(), "JCTools was woven");
    }
  }

  @Test
  void theCommandAddsGmpToAServiceWithoutIt() throws Exception {
    String packages = "--packages=com.example,org.springframework.util";
    String report = Jvm.run(0, scratch, "-jar", gmp, packages, service.path());
    assertTrue(report.contains("it gets BOOT-INF/lib/" + gmp.getFileName()), report);

    Jvm.run(
        0,
        scratch,
        "-Djarmode=tools",
        "-jar",
        service.path(),
        "extract",
        "--layers",
        "--destination",
        "layers");
    assertTrue(Files.exists(scratch.resolve("layers/dependencies/lib").resolve(gmp.getFileName())));
    try (var jvm = new Jvm(scratch, "-jar", service.path())) {
      assertWovenAndHealthy(jvm);
    }
  }

  @Test
  void theAgentStopsAtOnceIfTheServiceCarriesALaterRelease() throws Exception {
    service.withLibrary(Files.copy(gmp, scratch.resolve("gmp-core-99.0.0.jar")));

    String output = Jvm.run(2, scratch, "-javaagent:" + gmp, "-jar", service.path());
    assertTrue(output.startsWith("gmp agent: BOOT-INF/lib/gmp-core-99.0.0.jar in "), output);
    assertEquals(1, output.lines().count(), output);
  }

  private void addGmp() throws Exception {
    service.withClass(NetRoutes.class);
    service.withLibrary(gmp).withLibrary(ServiceJar.home(Net.class)).withLibrary(jctools);
  }

  private static void assertWovenAndHealthy(Jvm jvm) throws Exception {
    assertEquals("preempted", jvm.get("/loop/application"));
    assertEquals("preempted", jvm.get("/loop/library"));
    assertSurvivesLoad(jvm, "/burst", "joined");
    assertEquals("hello", jvm.get("/hello"));
    String output = jvm.output();
    assertFalse(output.contains("Exception in thread") || output.contains("\tat "), output);
  }

  private static void assertSurvivesLoad(Jvm jvm, String path, String expected) throws Exception {
    Callable<String> request = () -> jvm.get(path);
    try (var clients = Executors.newFixedThreadPool(CLIENTS)) {
      for (Future<String> response : clients.invokeAll(Collections.nCopies(REQUESTS, request))) {
        assertEquals(expected, response.get());
      }
    }
  }
}
