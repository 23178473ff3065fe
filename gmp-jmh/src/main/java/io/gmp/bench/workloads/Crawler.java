package io.gmp.bench.workloads;

import static io.gmp.bench.harness.Work.check;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.gmp.bench.harness.GoPeer;
import io.gmp.bench.harness.Trial;
import io.gmp.bench.harness.Usage;
import io.gmp.chan.Chan;
import io.gmp.context.Context;
import io.gmp.net.Conn;
import io.gmp.net.Net;
import io.gmp.sync.ErrGroup;
import io.gmp.time.Time;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;

/**
 * Visits every page of {@link Site} over loopback. Workers with a connection each fetch pages and
 * send their links to a coordinator, which sends back those that it has not seen.
 */
public class Crawler extends Workload {
  private static final int WORKERS = 64;
  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final String START = "/0";

  /** Marks the end of a JDK queue. */
  private static final String NO_PATH = "";

  private @Nullable Process site;
  private int port;

  public Crawler() {
    super("page", Site.PAGES);
  }

  @Override
  AutoCloseable prepare(Trial trial) throws IOException {
    Process started = trial.java(Site.class).start();
    site = started;
    port = Integer.parseInt(started.inputReader(UTF_8).readLine());
    return started.getOutputStream();
  }

  @Override
  long cpuNanos() {
    return super.cpuNanos() - Usage.cpuNanos(requireNonNull(site).toHandle());
  }

  @Override
  void runOnGmp() throws Exception {
    Chan<String> frontier = Chan.buffered(Site.PAGES);
    Chan<List<String>> found = Chan.buffered(WORKERS);
    try (var workers = ErrGroup.of(Context.background())) {
      for (int i = 0; i < WORKERS; i++) {
        workers.spawn(() -> fetchOnGmp(frontier, found));
      }
      workers.context().run(() -> coordinate(frontier::send, found::receive));
      frontier.close();
      workers.await();
    }
  }

  private void fetchOnGmp(Chan<String> frontier, Chan<List<String>> found)
      throws IOException, InterruptedException {
    try (Conn conn = Net.dial(new InetSocketAddress(InetAddress.getLoopbackAddress(), port))) {
      var fetcher = new Fetcher(conn.input(), conn.output());
      for (String path : frontier) {
        conn.readDeadline(Time.now().plus(TIMEOUT));
        found.send(fetcher.linksOf(path));
      }
    }
  }

  @Override
  void runOn(ExecutorService executor) throws Exception {
    BlockingQueue<String> frontier = new LinkedBlockingQueue<>(Site.PAGES);
    BlockingQueue<List<String>> found = new LinkedBlockingQueue<>(WORKERS);
    var workers = new ArrayList<Future<?>>();
    for (int i = 0; i < WORKERS; i++) {
      workers.add(executor.submit(() -> fetchOnJdk(frontier, found)));
    }
    coordinate(frontier::put, found::take);
    frontier.put(NO_PATH);
    for (Future<?> worker : workers) {
      worker.get();
    }
  }

  private boolean fetchOnJdk(BlockingQueue<String> frontier, BlockingQueue<List<String>> found)
      throws IOException, InterruptedException {
    try (var socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket.setTcpNoDelay(true);
      socket.setSoTimeout((int) TIMEOUT.toMillis());
      var fetcher = new Fetcher(socket.getInputStream(), socket.getOutputStream());
      for (String path = frontier.take(); !path.equals(NO_PATH); path = frontier.take()) {
        found.put(fetcher.linksOf(path));
      }
    }
    return frontier.add(NO_PATH);
  }

  @Override
  void runOnGo(GoPeer go) throws IOException {
    check(Site.PAGES, go.call("workloads", "crawl", port, WORKERS, Site.PAGES));
  }

  private static void coordinate(Sink<String> frontier, Callable<@Nullable List<String>> found)
      throws Exception {
    var seen = new HashSet<>(List.of(START));
    frontier.accept(START);
    for (int fetched = 0; fetched < seen.size(); fetched++) {
      for (String link : requireNonNull(found.call())) {
        if (seen.add(link)) {
          frontier.accept(link);
        }
      }
    }
    check(Site.PAGES, seen.size());
  }
}
