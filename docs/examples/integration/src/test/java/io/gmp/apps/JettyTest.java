package io.gmp.apps;

import java.nio.ByteBuffer;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

class JettyTest extends ServerContract {
  @Override
  Running start(Service service) throws Exception {
    var threads = new QueuedThreadPool();
    threads.setVirtualThreadsExecutor(scheduler.newExecutor());
    var server = new Server(threads);
    return serve(server, service);
  }

  static Running serve(Server server, Service service) throws Exception {
    var connector = new ServerConnector(server);
    connector.setHost(HOST);
    connector.setAcceptQueueSize(1024);
    server.addConnector(connector);
    server.setHandler(
        new Handler.Abstract() {
          @Override
          public boolean handle(Request request, Response response, Callback callback)
              throws Exception {
            byte[] answer = service.serve(Content.Source.asInputStream(request));
            Content.Sink.write(response, true, ByteBuffer.wrap(answer));
            callback.succeeded();
            return true;
          }
        });
    server.start();
    return new Running(connector.getLocalPort(), server::stop);
  }
}
