package io.gmp.apps;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One tab of a headless Chromium, driven through the DevTools protocol by one thread. */
final class Chromium implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern LISTENING = Pattern.compile("DevTools listening on (\\S+)\n");
  private static final List<String> FLAGS =
      List.of(
          "--headless",
          "--remote-debugging-port=0",
          "--disable-gpu",
          "--disable-quic",
          "--no-first-run",
          "--no-proxy-server",
          "--disable-background-networking",
          "--disable-component-update",
          "--disable-sync",
          "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost");

  /** The exceptions that the page has thrown, and what the browser has logged about it. */
  final List<String> complaints = new ArrayList<>();

  /** Every address that the page has asked for. */
  final List<String> requests = new ArrayList<>();

  private final BlockingQueue<String> inbox = new LinkedBlockingQueue<>();
  private final HttpClient client = HttpClient.newHttpClient();
  private final Process process;
  private WebSocket socket;
  private String session = "";
  private int lastId;

  static boolean isInstalled() {
    return Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
        .anyMatch(directory -> Files.isExecutable(Path.of(directory, "chromium")));
  }

  Chromium(Path profile) throws Exception {
    var command = new ArrayList<>(List.of("chromium", "--user-data-dir=" + profile));
    command.addAll(FLAGS);
    if (System.getProperty("user.name").equals("root")) {
      command.add("--no-sandbox"); // It does not start otherwise.
    }
    Path log = profile.resolve("log");
    var builder =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
    builder.environment().put("TMPDIR", profile.toString()); // It gets no time to tidy up.
    process = builder.start();
    try {
      socket = client.newWebSocketBuilder().buildAsync(awaitAddress(log), new Inbox()).get();
      JsonNode tab = call("Target.createTarget", Map.of("url", "about:blank")).get("targetId");
      session =
          call("Target.attachToTarget", Map.of("targetId", tab, "flatten", true))
              .get("sessionId")
              .asText();
      for (String domain : List.of("Runtime", "Log", "Network")) {
        call(domain + ".enable", Map.of());
      }
      resize(1280, 900);
    } catch (Exception | Error e) {
      close();
      throw e;
    }
  }

  private URI awaitAddress(Path log) throws IOException, InterruptedException {
    while (process.isAlive()) {
      Matcher address = LISTENING.matcher(Files.readString(log));
      if (address.find()) {
        return URI.create(address.group(1));
      }
      Thread.sleep(10);
    }
    throw new IOException("Chromium ended:\n" + Files.readString(log));
  }

  void resize(int width, int height) throws Exception {
    call(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
  }

  void open(URI page) throws Exception {
    call("Page.navigate", Map.of("url", page.toString()));
    await("location.href === '" + page + "' && document.readyState === 'complete'");
  }

  /** Returns the value of a JavaScript expression, or of the promise that it gives. */
  JsonNode evaluate(String script) throws Exception {
    JsonNode reply =
        call(
            "Runtime.evaluate",
            Map.of("expression", script, "returnByValue", true, "awaitPromise", true));
    if (reply.has("exceptionDetails")) {
      throw new AssertionError(script + " threw " + reply);
    }
    return reply.path("result").path("value");
  }

  /** Polls until an expression is true. */
  void await(String condition) throws Exception {
    while (!evaluate("Boolean(" + condition + ")").asBoolean()) {
      Thread.sleep(20);
    }
  }

  /** Sends a mouse event to a point of an element, given as a share of its width and in pixels. */
  void mouse(String type, String selector, double across, int down, Map<String, ?> details)
      throws Exception {
    JsonNode box =
        evaluate(
            "{ const target = document.querySelector('%s');".formatted(selector)
                + "target.scrollIntoView({block: 'center'});"
                + "target.getBoundingClientRect().toJSON() }");
    var event = new HashMap<String, Object>(details);
    event.put("type", type);
    event.put("x", box.get("x").asDouble() + across * box.get("width").asDouble());
    event.put("y", box.get("y").asDouble() + down);
    call("Input.dispatchMouseEvent", event);
  }

  void click(String selector) throws Exception {
    for (String type : List.of("mousePressed", "mouseReleased")) {
      mouse(type, selector, 0.5, 8, Map.of("button", "left", "clickCount", 1));
    }
  }

  /** Types over whatever a text field holds. */
  void type(String selector, String text) throws Exception {
    click(selector);
    evaluate("document.activeElement.select()");
    call("Input.insertText", Map.of("text", text));
  }

  /** Presses and releases a key, such as {@code Enter} or {@code ArrowDown}. */
  void press(String key) throws Exception {
    String text = key.equals("Enter") ? "\r" : "";
    call("Input.dispatchKeyEvent", Map.of("type", "keyDown", "key", key, "text", text));
    call("Input.dispatchKeyEvent", Map.of("type", "keyUp", "key", key));
  }

  /** Chooses an option of a list. */
  void choose(String selector, String value) throws Exception {
    evaluate(
        "{ const list = document.querySelector('%s'); list.value = %s;"
                .formatted(selector, JSON.writeValueAsString(value))
            + "list.dispatchEvent(new Event('change')) }");
  }

  JsonNode call(String method, Map<String, ?> parameters) throws Exception {
    var request = new HashMap<>(Map.of("id", ++lastId, "method", method, "params", parameters));
    if (!session.isEmpty()) {
      request.put("sessionId", session);
    }
    socket.sendText(JSON.writeValueAsString(request), true).get();
    while (true) {
      JsonNode message = JSON.readTree(inbox.take());
      switch (message.path("method").asText()) {
        case "Runtime.exceptionThrown", "Log.entryAdded" -> complaints.add(message.toString());
        case "Network.requestWillBeSent" ->
            requests.add(message.at("/params/request/url").asText());
        default -> {
          if (message.has("error")) {
            throw new IOException(method + " failed: " + message);
          } else if (message.path("id").asInt() == lastId) {
            return message.get("result");
          }
        }
      }
    }
  }

  @Override
  public void close() {
    client.shutdownNow();
    List<ProcessHandle> helpers = process.descendants().toList();
    process.destroyForcibly();
    helpers.forEach(ProcessHandle::destroyForcibly);
    process.onExit().join();
  }

  private final class Inbox implements WebSocket.Listener {
    private final StringBuilder message = new StringBuilder();

    @Override
    public CompletionStage<?> onText(WebSocket from, CharSequence part, boolean last) {
      message.append(part);
      if (last) {
        inbox.add(message.toString());
        message.setLength(0);
      }
      from.request(1);
      return null;
    }
  }
}
