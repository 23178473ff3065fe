package io.gmp.internal.inspect.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.Map;

/** An HTTP response. */
record Reply(int status, Map<String, String> headers, Body body) {
  static final int OK = 200;
  static final int BAD_REQUEST = 400;
  static final int FORBIDDEN = 403;
  static final int NOT_FOUND = 404;
  static final int WRONG_METHOD = 405;
  static final int CONFLICT = 409;
  static final int TOO_MANY = 429;
  static final int FAILED = 500;
  static final int UNAVAILABLE = 503;

  static final String TEXT = "text/plain; charset=utf-8";
  static final String JSON = "application/json";

  /** Is closed whether or not it has been written. */
  interface Body extends Closeable {
    void writeTo(OutputStream out) throws IOException;

    @Override
    default void close() throws IOException {}
  }

  static Reply of(String type, Body body) {
    return new Reply(OK, Map.of("Content-Type", type), body);
  }

  static Reply of(String type, String content) {
    return of(type, out -> out.write(content.getBytes(UTF_8)));
  }

  static Reply json(Map<String, ?> object) {
    return of(JSON, Json.of(object));
  }

  /** The extra header has {@code go tool pprof} show the message. */
  static Reply error(int status, String message) {
    Reply text = of(TEXT, message + "\n").with("X-Go-Pprof", "1");
    return new Reply(status, text.headers, text.body);
  }

  /** Has {@code action} follow the body, whether or not that could be sent. */
  Reply whenDone(Closeable action) {
    return new Reply(
        status,
        headers,
        new Body() {
          @Override
          public void writeTo(OutputStream out) throws IOException {
            body.writeTo(out);
          }

          @Override
          public void close() throws IOException {
            try (action) {
              body.close();
            }
          }
        });
  }

  Reply savedAs(String file) {
    return with("Content-Disposition", "attachment; filename=\"" + file + "\"");
  }

  Reply with(String header, String value) {
    Map<String, String> more = new HashMap<>(headers);
    more.put(header, value);
    return new Reply(status, more, body);
  }
}
