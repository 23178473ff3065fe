import com.sun.net.httpserver.HttpServer;
import io.gmp.Go;
import io.gmp.context.Context;
import io.gmp.context.DeadlineExceededException;
import io.gmp.sim.Simulation;
import io.gmp.sync.ErrGroup;
import io.gmp.sync.WeightedSemaphore;

/** Crawls a site, four pages at a time: over HTTP, and then under 100 simulated schedules. */
interface Site {
  List<String> linksOn(String path) throws IOException, InterruptedException;
}

static final class Crawl {
  final Site site;
  final Set<String> seen = ConcurrentHashMap.newKeySet();
  final Map<String, String> broken = new ConcurrentSkipListMap<>();
  // Not the group's limit, since members that wait to spawn would hold every place.
  final WeightedSemaphore requests = new WeightedSemaphore(4);

  Crawl(Site site) {
    this.site = site;
  }

  Map<String, String> brokenLinks() throws InterruptedException {
    try (var context = Context.background().withTimeout(Duration.ofMinutes(5));
        var group = ErrGroup.of(context)) {
      visit(group, "/");
      group.await();
    }
    return broken;
  }

  void visit(ErrGroup group, String path) throws InterruptedException {
    if (!seen.add(path)) return;
    group.spawn(
        () -> {
          for (String link : fetch(group.context(), path)) visit(group, link);
        });
  }

  List<String> fetch(Context crawl, String path) throws InterruptedException {
    requests.acquire(1);
    try (var request = crawl.withTimeout(Duration.ofSeconds(30))) {
      return request.call(() -> site.linksOn(path));
    } catch (DeadlineExceededException e) {
      if (crawl.isDone())
        throw e; // The whole crawl is out of time, which is not this page's fault.
      broken.put(path, "too slow");
    } catch (IOException e) {
      broken.put(path, "missing");
    } finally {
      requests.release(1);
    }
    return List.of();
  }
}

static final Map<String, List<String>> PAGES =
    Map.of("/", List.of("/a", "/b"), "/a", List.of("/", "/gone"), "/b", List.of("/a"));

HttpServer serve() throws IOException {
  var server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
  server.setExecutor(Go.scheduler().newExecutor());
  server.createContext(
      "/",
      exchange -> {
        try (exchange) {
          List<String> links = PAGES.get(exchange.getRequestURI().getPath());
          exchange.sendResponseHeaders(links == null ? 404 : 200, 0);
          if (links != null) {
            exchange
                .getResponseBody()
                .write(String.join("\n", links).getBytes(StandardCharsets.UTF_8));
          }
        }
      });
  server.start();
  return server;
}

List<String> get(InetSocketAddress server, String path) throws IOException {
  URL url = URI.create("http://localhost:" + server.getPort() + path).toURL();
  try (InputStream body = url.openStream()) {
    return new String(body.readAllBytes(), StandardCharsets.UTF_8).lines().toList();
  }
}

/** The same site in virtual time, where one page can take an hour. */
List<String> pretend(String path) throws IOException, InterruptedException {
  Go.sleep(Duration.ofSeconds(path.equals("/b") ? 3600 : Simulation.random().nextInt(30)));
  if (!PAGES.containsKey(path)) throw new FileNotFoundException(path);
  return PAGES.get(path);
}

void main() throws Exception {
  HttpServer server = serve();
  try {
    IO.println(new Crawl(path -> get(server.getAddress(), path)).brokenLinks());
  } finally {
    server.stop(0);
  }
  var outcomes = new HashSet<Map<String, String>>();
  Simulation.explore(100, () -> outcomes.add(new Crawl(this::pretend).brokenLinks()));
  IO.println(outcomes);
}

// Output:
// {/gone=missing}
// [{/b=too slow, /gone=missing}]
