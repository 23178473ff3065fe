package io.gmp.bench.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gmp.Go;
import io.gmp.bench.harness.Experiment;
import io.gmp.bench.harness.Trial;
import io.gmp.bench.net.Wrk;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.eclipse.jetty.util.thread.ThreadPool;
import org.eclipse.jetty.util.thread.VirtualThreadPool;

/** One Jetty service, with nothing but its thread pool changed. It records nothing without wrk. */
public abstract class JettyExperiment extends Experiment {
  static final String HELLO = "Hello, World!";
  static final Duration WARM_UP = Duration.ofSeconds(6);

  /** Returns the body of the response. */
  abstract String answer(String path);

  abstract void measure(URI root, Trial trial) throws Exception;

  @Override
  protected List<Integer> procs() {
    return List.of(2);
  }

  public void gmp(Trial trial) throws Exception {
    serve(handingRequestsTo(Go.scheduler().newExecutor()), trial);
  }

  public void virtualThreads(Trial trial) throws Exception {
    serve(handingRequestsTo(Executors.newVirtualThreadPerTaskExecutor()), trial);
  }

  /** Jetty's other way to use virtual threads, in which its selectors run on them too. */
  public void virtualThreadPool(Trial trial) throws Exception {
    serve(new VirtualThreadPool(), trial);
  }

  public void gmpPool(Trial trial) throws Exception {
    var pool = new VirtualThreadPool();
    pool.setVirtualThreadsExecutor(Go.scheduler().newExecutor());
    serve(pool, trial);
  }

  public void jettyPool(Trial trial) throws Exception {
    serve(new QueuedThreadPool(), trial);
  }

  private static ThreadPool handingRequestsTo(Executor executor) {
    var threads = new QueuedThreadPool();
    threads.setVirtualThreadsExecutor(executor);
    return threads;
  }

  private void serve(ThreadPool threads, Trial trial) throws Exception {
    if (!Wrk.isInstalled()) {
      return;
    }
    var server = new Server(threads);
    var connector = new ServerConnector(server);
    connector.setHost("127.0.0.1");
    connector.setAcceptQueueSize(1024);
    server.addConnector(connector);
    // A handler that may block, as a servlet may. Jetty would run any other on its selector.
    server.setHandler(
        new Handler.Abstract() {
          @Override
          public boolean handle(Request request, Response response, Callback callback) {
            Content.Sink.write(response, true, answer(request.getHttpURI().getPath()), callback);
            return true;
          }
        });
    server.start();
    measure(URI.create("http://127.0.0.1:" + connector.getLocalPort() + "/"), trial);
  }

  /** Checks that the server sends what {@link #answer} returns. */
  void check(URI uri) throws IOException {
    try (InputStream body = uri.toURL().openStream()) {
      String received = new String(body.readAllBytes(), UTF_8);
      if (!received.equals(answer(uri.getPath()))) {
        throw new IOException(uri + " answered " + received);
      }
    }
  }
}
