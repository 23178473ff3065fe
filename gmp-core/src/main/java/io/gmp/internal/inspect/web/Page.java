package io.gmp.internal.inspect.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;

/** Puts the page's resources together. It holds no data: its script asks for that. */
final class Page {
  private static final List<String> SCRIPTS =
      List.of(
          "common.js",
          "link.js",
          "charts.js",
          "procs.js",
          "stacks.js",
          "cycles.js",
          "goroutines.js",
          "shares.js",
          "lanes.js",
          "pprof.js",
          "flame.js",
          "profile.js",
          "timeline.js");

  /**
   * Even if a name were parsed as markup, this stops the browser from running or loading anything
   * for it.
   */
  private static final String POLICY =
      "default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}';"
          + " connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none';"
          + " frame-ancestors 'none'";

  private Page() {}

  static Reply reply() throws IOException {
    byte[] random = new byte[16];
    new SecureRandom().nextBytes(random);
    String nonce = HexFormat.of().formatHex(random);
    StringBuilder script = new StringBuilder();
    for (String name : SCRIPTS) {
      script.append(resource(name));
    }
    String html =
        resource("page.html")
            .replace("{nonce}", nonce)
            .replace("/*style*/", resource("page.css"))
            .replace("/*script*/", script);
    return Reply.of("text/html; charset=utf-8", html)
        .with("Content-Security-Policy", POLICY.replace("{nonce}", nonce));
  }

  private static String resource(String name) throws IOException {
    try (InputStream in = requireNonNull(Page.class.getResourceAsStream(name), name)) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}
