package io.gmp.internal.inspect.web;

import io.gmp.internal.inspect.Inspector;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What the server can be asked. */
public final class Routes {
  static final String PAGE = "/";

  private interface Handler {
    Reply answer(Query query) throws Refusal, IOException, InterruptedException;
  }

  private record Route(String method, Handler handler, List<String> parameters) {}

  private final Map<String, Route> routes = new LinkedHashMap<>();
  private final Places places = new Places();

  /** Creates the routes for one scheduler. */
  public Routes(Inspector inspector) {
    var stats = new StatsView(inspector);
    var goroutines = new GoroutinesView(inspector);
    var recordings = new Recordings(inspector, places);
    get(PAGE, unused -> Page.reply());
    get("/debug/pprof/", unused -> Reply.of(Reply.TEXT, index()));
    get("/debug/pprof/goroutine", slow(recordings::goroutine), "debug");
    get("/debug/pprof/block", slow(recordings::block), "seconds", "debug", "rate");
    get("/debug/pprof/mutex", slow(recordings::mutex), "seconds", "debug", "fraction");
    get("/debug/pprof/profile", slow(recordings::cpu), "seconds", "debug");
    get("/debug/gmp/trace", slow(recordings::trace), "seconds", "megabytes");
    get("/debug/gmp/stats", unused -> stats.read());
    get("/debug/gmp/goroutines", slow(goroutines::search), "q", "groups", "stacks");
    get("/debug/gmp/cycles", query -> goroutines.cycles());
    post("/debug/gmp/leaks", slow(goroutines::leaks), "groups", "jdk");
    post("/debug/gmp/sampling", stats::sample, "on");
  }

  private void get(String path, Handler handler, String... parameters) {
    routes.put(path, new Route("GET", handler, List.of(parameters)));
  }

  private void post(String path, Handler handler, String... parameters) {
    routes.put(path, new Route("POST", handler, List.of(parameters)));
  }

  /** The request counts against the limit until its body is sent, which a slow client can delay. */
  private Handler slow(Handler handler) {
    return query -> {
      places.acquire();
      try {
        return handler.answer(query).whenDone(places::release);
      } catch (Throwable e) {
        places.release();
        throw e;
      }
    };
  }

  Reply answer(String method, String path, @Nullable String rawQuery)
      throws Refusal, IOException, InterruptedException {
    Route route = routes.getOrDefault(path, routes.get(path + "/"));
    if (route == null) {
      return Reply.error(Reply.NOT_FOUND, "no such route; there are:\n" + index());
    }
    if (!route.method.equals(method)) {
      return Reply.error(Reply.WRONG_METHOD, path + " takes " + route.method)
          .with("Allow", route.method);
    }
    return route.handler.answer(new Query(rawQuery, route.parameters));
  }

  private String index() {
    return routes.entrySet().stream()
        .map(entry -> describe(entry.getKey(), entry.getValue()))
        .collect(Collectors.joining("\n", "", "\n"));
  }

  private static String describe(String path, Route route) {
    String parameters = String.join(", ", route.parameters);
    return "%-4s %-24s %s".formatted(route.method, path, parameters).stripTrailing();
  }
}
