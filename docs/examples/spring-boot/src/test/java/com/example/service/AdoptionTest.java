package com.example.service;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.abort;

import io.gmp.Go;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** The executable jar, with its virtual threads adopted in each of the two ways. */
class AdoptionTest {
  private static final String DATABASE =
      System.getenv().getOrDefault("GMP_TEST_POSTGRES", "").strip();
  private static final int PROCS = 2;
  private static final int STATUS_AFTER_SIGTERM = 143;

  /** How a virtual thread describes itself while one of gmp's threads carries it. */
  private static final String GOROUTINE = "VirtualThread\\[.*\\]/runnable@gmp-.*";

  @Nested
  class ByTheAgent extends Checks {
    @Override
    List<Object> launch(ServiceJar service, Path gmp) {
      return List.of("-javaagent:" + gmp + "=--adopt", "-jar", service.path());
    }
  }

  @Nested
  class ByOneLineInMain extends Checks {
    @Override
    List<Object> launch(ServiceJar service, Path gmp) throws Exception {
      return List.of("-jar", service.withLibrary(gmp).withMainClass(AdoptingMain.class).path());
    }
  }

  /** These share one run of the service, which the last of them ends. */
  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  @TestMethodOrder(MethodOrderer.OrderAnnotation.class)
  abstract static class Checks {
    private final ExecutorService clients = Executors.newCachedThreadPool();
    private Jvm jvm;

    abstract List<Object> launch(ServiceJar service, Path gmp) throws Exception;

    @BeforeAll
    void start(@TempDir Path scratch) throws Exception {
      var args = new ArrayList<Object>(List.of("-Dgmp.maxProcs=" + PROCS));
      args.addAll(launch(ServiceJar.copyTo(scratch), ServiceJar.home(Go.class)));
      if (!DATABASE.isEmpty()) {
        args.addAll(
            List.of("--spring.profiles.active=database", "--spring.datasource.url=" + DATABASE));
      }
      jvm = new Jvm(scratch, args.toArray());
    }

    @AfterAll
    void stop() {
      jvm.close();
      clients.close();
    }

    @Test
    void aRequestIsAGoroutineWithTomcatsName() throws Exception {
      String thread = jvm.get("/thread");
      assertMatches(GOROUTINE, thread);
      assertTrue(thread.contains("tomcat-handler-"), thread);
    }

    @Test
    void anAsyncMethodIsAGoroutineAndIsDecorated() throws Exception {
      assertMatches("guest on " + GOROUTINE, jvm.get("/async"));
    }

    @Test
    void scheduledMethodsAreGoroutines() throws Exception {
      assertReportedByAGoroutine("fixed rate");
      assertReportedByAGoroutine("fixed delay");
    }

    @Test
    void moreRequestsThanConnectionsEachGetTheirOwnRow() throws Exception {
      if (DATABASE.isEmpty()) {
        String why =
            "Skipped a PostgreSQL test: GMP_TEST_POSTGRES holds no JDBC URL. .ci/run sets it.";
        System.out.println(why);
        abort(why);
      }
      assertEquals("49", jvm.get("/square/7"));
      List<Future<String>> rows = getAtOnce("/query/", 100);
      for (int i = 0; i < rows.size(); i++) {
        assertMatches(i + " on " + GOROUTINE, rows.get(i).get());
      }
      assertTrue(jvm.output().contains("HikariPool-1 - Start completed"), jvm.output());
    }

    @Test
    void moreEndlessLoopsThanPsStallNoRequest() throws Exception {
      List<Future<String>> loops = getAtOnce("/compute/", PROCS + 1);
      for (int i = 0; i < loops.size(); i++) {
        assertReportedByAGoroutine("loop " + i);
      }
      assertEquals("stopping", jvm.get("/stop"));
      for (Future<String> loop : loops) {
        assertEquals("stopped", loop.get());
      }
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void workInFlightFinishesOnSigterm() throws Exception {
      Future<String> response = clients.submit(() -> jvm.get("/slow"));
      assertReportedByAGoroutine("slow request began");
      assertReportedByAGoroutine("slow job began");

      assertEquals(STATUS_AFTER_SIGTERM, jvm.terminate());
      assertEquals("done", response.get());
      assertReportedByAGoroutine("slow request ended");
      assertReportedByAGoroutine("slow job ended");
      String output = jvm.output();
      assertFalse(output.contains("WARN") || output.contains("\tat "), output);
    }

    private List<Future<String>> getAtOnce(String prefix, int count) {
      return IntStream.range(0, count)
          .mapToObj(i -> clients.submit(() -> jvm.get(prefix + i)))
          .toList();
    }

    private void assertReportedByAGoroutine(String event) throws IOException, InterruptedException {
      assertMatches(GOROUTINE, jvm.awaitOutput(event + " on (.*)\\R").group(1));
    }

    private static void assertMatches(String regex, String actual) {
      assertTrue(actual.matches(regex), actual + " does not match " + regex);
    }
  }
}
