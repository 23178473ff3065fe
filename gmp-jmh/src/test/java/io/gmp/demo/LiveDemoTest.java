package io.gmp.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class LiveDemoTest {
  @Test
  void itPrintsThePagesAddressAndHasALeakToFind() throws Exception {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    String classes = System.getProperty("java.class.path");
    Process demo =
        new ProcessBuilder(List.of(java, "-cp", classes, Demo.class.getName(), "--live", "0"))
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    try (var output = new BufferedReader(new InputStreamReader(demo.getInputStream(), UTF_8));
        var client = HttpClient.newHttpClient()) {
      URI page = URI.create(output.readLine().replaceFirst(".*(http://localhost\\S+).*", "$1"));
      HttpRequest check =
          HttpRequest.newBuilder(page.resolve("/debug/gmp/leaks"))
              .POST(BodyPublishers.noBody())
              .build();
      String leaks;
      do {
        Thread.sleep(500); // Each check stops the shop for a collection.
        leaks = client.send(check, BodyHandlers.ofString()).body();
      } while (leaks.contains("\"goroutines\":0"));
      assertTrue(leaks.contains("Shop.sendQuote") && leaks.contains("\"groups\":1"), leaks);
    } finally {
      demo.destroyForcibly().waitFor();
    }
  }
}
