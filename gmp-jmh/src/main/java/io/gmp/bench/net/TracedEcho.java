package io.gmp.bench.net;

import io.gmp.Go;
import io.gmp.bench.harness.Experiment;
import io.gmp.bench.harness.Trial;
import io.gmp.bench.harness.Usage;
import io.gmp.diag.Diagnostics;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;

/**
 * The echo server with and without an execution trace going to a file. Two servers take turns under
 * the same client code, since JVMs and minutes differ by more than tracing costs. Half way they
 * swap roles.
 */
public class TracedEcho extends Experiment {
  private static final int CONNECTIONS = 100;
  private static final int TURNS = 12;
  private static final Duration WARM_UP = Duration.ofMillis(1500);
  private static final Duration TURN = Duration.ofMillis(200);

  private record Figures(double rate, double cpuEach) {}

  private record Subject(Process server, Load load) {
    static Subject start(Trial trial) throws IOException {
      Process server = trial.java(Switchable.class).start();
      int port = Integer.parseInt(server.inputReader().readLine());
      var address = new InetSocketAddress(Server.ANY_PORT.getAddress(), port);
      return new Subject(server, new EchoClient(address, CONNECTIONS));
    }

    /** Starts or ends a trace, and returns the server's answer. */
    String toggle() throws IOException {
      server.outputWriter().append('\n').flush();
      return server.inputReader().readLine();
    }

    Figures run(Duration time) throws Exception {
      long cpu = Usage.cpuNanos(server.toHandle());
      Load.Round round = load.run(time);
      double requests = (double) round.requests();
      return new Figures(
          requests * 1e6 / (double) round.elapsed().toNanos(),
          (double) (Usage.cpuNanos(server.toHandle()) - cpu) / requests);
    }
  }

  public void gmp(Trial trial) throws Exception {
    Subject first = Subject.start(trial);
    Subject second = Subject.start(trial);
    compare(trial, first, second);
    compare(trial, second, first);
  }

  private static void compare(Trial trial, Subject plain, Subject traced) throws Exception {
    traced.toggle();
    plain.run(WARM_UP);
    traced.run(WARM_UP);
    for (int i = 0; i < TURNS; i++) {
      Figures off = plain.run(TURN);
      Figures on = traced.run(TURN);
      trial.rate("requests, untraced", "a ms", off.rate);
      trial.rate("requests, traced", "% of untraced", 100 * on.rate / off.rate);
      trial.cost("server CPU, traced", "% of untraced", 100 * on.cpuEach / off.cpuEach);
    }
    trial.note("dropped", "events", Double.parseDouble(traced.toggle()));
  }

  /** Each line of input starts or ends a trace. The answer to an end is the events dropped. */
  static final class Switchable {
    static void main(String[] args) throws Exception {
      Thread.ofPlatform().daemon().start(Switchable::obey);
      BlockingServer.onNetpoll(Protocol.ECHO);
    }

    private static void obey() {
      try {
        while (IO.readln() != null) {
          Path file = Files.createTempFile("gmp", ".json");
          try (Closeable _ = Diagnostics.of(Go.scheduler()).trace(file)) {
            IO.println("tracing");
            IO.readln();
          }
          String last;
          try (Stream<String> lines = Files.lines(file)) {
            last = lines.reduce("", (_, line) -> line);
          }
          Files.delete(file);
          IO.println(last.replaceAll("\\D", ""));
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
