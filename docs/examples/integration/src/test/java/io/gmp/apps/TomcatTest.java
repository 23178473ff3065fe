package io.gmp.apps;

import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.core.StandardContext;
import org.apache.catalina.startup.Tomcat;
import org.junit.jupiter.api.io.TempDir;

class TomcatTest extends ServerContract {
  @TempDir Path base;

  @Override
  Running start(Service service) throws LifecycleException {
    var tomcat = new Tomcat();
    tomcat.setBaseDir(base.toString());
    tomcat.setSilent(true);
    tomcat.getConnector().getProtocolHandler().setExecutor(scheduler.newExecutor());

    Connector connector = tomcat.getConnector();
    connector.setPort(0);
    connector.setProperty("address", HOST);
    connector.setProperty("acceptCount", "1024");
    var context = (StandardContext) tomcat.addContext("", null);
    context.setClearReferencesThreadLocals(false); // Each would ask for an --add-opens.
    context.setClearReferencesRmiTargets(false);
    Tomcat.addServlet(context, "service", new ServiceServlet(service)).addMapping("/");
    tomcat.start();
    return new Running(
        connector.getLocalPort(),
        () -> {
          tomcat.stop();
          tomcat.destroy();
        });
  }

  @SuppressWarnings("serial")
  private static final class ServiceServlet extends HttpServlet {
    private final Service service;

    ServiceServlet(Service service) {
      this.service = service;
    }

    @Override
    protected void doPost(HttpServletRequest request, HttpServletResponse response)
        throws IOException {
      response.getOutputStream().write(service.serve(request.getInputStream()));
    }
  }
}
