package io.gmp.apps;

import static io.gmp.apps.ServerContract.HOST;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.gmp.Body;
import io.gmp.Lane;
import io.gmp.Scheduler;
import io.gmp.testing.Await;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.Stream;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.authenticator.BasicAuthenticator;
import org.apache.catalina.core.StandardContext;
import org.apache.catalina.startup.Tomcat;
import org.apache.tomcat.util.descriptor.web.FilterDef;
import org.apache.tomcat.util.descriptor.web.FilterMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The servlet filter of docs/lanes.md, in a Tomcat that authenticates its users. */
@SuppressWarnings("serial")
class TenantLanesTest {
  private static final int LIMIT = 20;

  static class TenantFilter extends HttpFilter {
    private final Map<String, Lane> lanes = new HashMap<>();
    private final Lane guests;

    TenantFilter(Scheduler scheduler, Set<String> tenants) {
      tenants.forEach(tenant -> lanes.put(tenant, open(scheduler, "tenant " + tenant)));
      guests = open(scheduler, "guests");
    }

    private static Lane open(Scheduler scheduler, String name) {
      return scheduler.lane(name).limit(20).maxWaiting(40).maxWait(Duration.ofMillis(100)).build();
    }

    @Override
    protected void doFilter(
        HttpServletRequest request, HttpServletResponse response, FilterChain chain)
        throws IOException, ServletException {
      Lane lane = lanes.getOrDefault(request.getRemoteUser(), guests);
      try {
        lane.call(
            () -> {
              chain.doFilter(request, response);
              return null;
            });
      } catch (RejectedExecutionException _) {
        response.sendError(503);
      } catch (IOException | ServletException | RuntimeException e) {
        throw e;
      } catch (Exception interrupted) {
        Thread.currentThread().interrupt();
        throw new ServletException(interrupted);
      }
    }
  }

  private final Scheduler scheduler = Scheduler.builder().maxProcs(2).build();
  private final TenantFilter filter = new TenantFilter(scheduler, Set.of("acme", "default"));
  private final CountDownLatch release = new CountDownLatch(1);
  private final Tomcat tomcat = new Tomcat();
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  /** Waits at /slow, and answers with the user's name. */
  private final class Service extends HttpServlet {
    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response)
        throws IOException {
      if (request.getRequestURI().equals("/slow")) {
        Body hold = release::await;
        hold.run();
      }
      response.getWriter().print(request.getRemoteUser());
    }
  }

  @BeforeEach
  void start(@TempDir Path base) throws LifecycleException {
    tomcat.setBaseDir(base.toString());
    tomcat.setSilent(true);
    tomcat.getConnector().getProtocolHandler().setExecutor(scheduler.newExecutor());
    tomcat.getConnector().setPort(0);
    tomcat.getConnector().setProperty("address", HOST);
    tomcat.getConnector().setProperty("acceptCount", "1024");
    List.of("acme", "default", "visitor").forEach(user -> tomcat.addUser(user, "secret"));

    var context = (StandardContext) tomcat.addContext("", null);
    context.setClearReferencesThreadLocals(false); // Each would ask for an --add-opens.
    context.setClearReferencesRmiTargets(false);
    context.setPreemptiveAuthentication(true);
    context.getPipeline().addValve(new BasicAuthenticator());
    var definition = new FilterDef();
    definition.setFilterName("tenants");
    definition.setFilter(filter);
    context.addFilterDef(definition);
    var mapping = new FilterMap();
    mapping.setFilterName("tenants");
    mapping.addURLPattern("/*");
    context.addFilterMap(mapping);
    Tomcat.addServlet(context, "service", new Service()).addMapping("/");
    tomcat.start();
  }

  @AfterEach
  void stop() throws LifecycleException {
    release.countDown();
    client.shutdownNow();
    tomcat.stop();
    tomcat.destroy();
    scheduler.close();
  }

  /** A null user sends no credentials. */
  private CompletableFuture<HttpResponse<String>> get(String user, String path) {
    int port = tomcat.getConnector().getLocalPort();
    var request = HttpRequest.newBuilder(URI.create("http://" + HOST + ":" + port + path));
    if (user != null) {
      byte[] credentials = (user + ":secret").getBytes(UTF_8);
      request.header("Authorization", "Basic " + Base64.getEncoder().encodeToString(credentials));
    }
    return client.sendAsync(request.build(), BodyHandlers.ofString());
  }

  private List<CompletableFuture<HttpResponse<String>>> fill(Lane lane, String user) {
    var held = Stream.generate(() -> get(user, "/slow")).limit(LIMIT).toList();
    Await.until(() -> lane.stats().goroutines() == LIMIT);
    return held;
  }

  @Test
  void aTenantThatFloodsIsShedAlone() throws Exception {
    Lane acme = filter.lanes.get("acme");
    var held = fill(acme, "acme");
    for (var shed : Stream.generate(() -> get("acme", "/")).limit(60).toList()) {
      assertEquals(503, shed.get().statusCode());
    }
    assertEquals("default", get("default", "/").get().body());
    assertEquals("visitor", get("visitor", "/").get().body());
    assertEquals(60, acme.stats().rejected());
    release.countDown();
    for (var served : held) {
      assertEquals("acme", served.get().body());
    }
    assertEquals("acme", get("acme", "/").get().body());
  }

  @Test
  void everybodyElseSharesOneLane() throws Exception {
    fill(filter.guests, null);
    assertEquals(503, get("visitor", "/").get().statusCode());
    assertEquals(503, get(null, "/").get().statusCode());
    assertEquals("acme", get("acme", "/").get().body());
    assertThrows(IllegalArgumentException.class, scheduler.lane("tenant acme")::build);
    scheduler.lane("tenant visitor").build(); // The name is free: no request has made a lane.
  }
}
