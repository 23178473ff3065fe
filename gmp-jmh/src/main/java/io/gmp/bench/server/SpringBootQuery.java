package io.gmp.bench.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gmp.bench.harness.Experiment;
import io.gmp.bench.harness.Trial;
import io.gmp.bench.net.Load;
import io.gmp.bench.net.Turns;
import io.gmp.bench.net.Turns.Subject;
import io.gmp.bench.net.Wrk;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * The executable jar of docs/examples/spring-boot, with one PostgreSQL query a request, with and
 * without the agent's {@code --adopt}. The setting is the number of connections. It records nothing
 * without wrk, the jars of {@code mvn package}, and the database that .ci/with-postgres provides.
 */
public class SpringBootQuery extends Experiment {
  private static final String DATABASE = System.getenv().getOrDefault("GMP_TEST_POSTGRES", "");
  private static final Path SERVICE = Path.of("../docs/examples/spring-boot/target/service.jar");

  /** Spring has much code to compile. {@code -jvmArgsAppend -DwarmUp=SECONDS} changes this. */
  private static final Duration WARM_UP = Duration.ofSeconds(Long.getLong("warmUp", 30));

  @Override
  protected List<String> settings() {
    return List.of("64");
  }

  public void gmp(Trial trial) throws Exception {
    if (!Wrk.isInstalled() || !Files.exists(SERVICE) || DATABASE.isBlank()) {
      return;
    }
    Subject plain = start(trial, "virtual threads", "@ForkJoinPool-");
    Subject adopted = start(trial, "adopted", "@gmp-", "-javaagent:" + gmpJar() + "=--adopt");
    int turns = 2 * (int) trial.duration().toSeconds();
    Turns.record(trial, turns, Duration.ofSeconds(1), plain, List.of(adopted));
  }

  /** Starts the service, checks that {@code carrier} runs its requests, and warms it up. */
  private static Subject start(Trial trial, String name, String carrier, String... flags)
      throws IOException, InterruptedException {
    int port = freePort();
    var args = new ArrayList<>(List.of(flags));
    args.addAll(
        List.of(
            "-jar",
            SERVICE.toString(),
            "--server.address=127.0.0.1",
            "--server.port=" + port,
            "--server.tomcat.max-keep-alive-requests=-1",
            "--spring.profiles.active=database",
            "--spring.datasource.url=" + DATABASE));
    Process server = trial.java(args).redirectOutput(ProcessBuilder.Redirect.DISCARD).start();

    URI query = URI.create("http://127.0.0.1:" + port + "/square/7");
    check(server, query.resolve("/thread"), ".*" + carrier + ".*");
    check(server, query, "49");
    // A light load first, which leaves the compiler a core.
    Wrk.load(query, 1).run(WARM_UP.multipliedBy(2).dividedBy(3));
    Load load = Wrk.load(query, Integer.parseInt(trial.setting()));
    load.run(WARM_UP.dividedBy(3));
    return new Subject(name, server, load);
  }

  private static Path gmpJar() throws IOException {
    try (DirectoryStream<Path> jars =
        Files.newDirectoryStream(Path.of("../gmp-core/target"), "gmp-core-*[0-9].jar")) {
      return jars.iterator().next();
    }
  }

  private static int freePort() throws IOException {
    try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  /** Waits until the server listens, and checks its answer. */
  private static void check(Process server, URI uri, String regex)
      throws IOException, InterruptedException {
    while (true) {
      try (InputStream body = uri.toURL().openStream()) {
        String received = new String(body.readAllBytes(), UTF_8);
        if (!received.matches(regex)) {
          throw new IOException(uri + " answered " + received);
        }
        return;
      } catch (ConnectException notYet) {
        if (server.waitFor(Duration.ofMillis(100))) {
          throw new IOException("the service ended with status " + server.exitValue(), notYet);
        }
      }
    }
  }
}
