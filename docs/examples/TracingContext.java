import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Parallel;
import io.gmp.Scheduler;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.sdk.trace.ReadableSpan;
import io.opentelemetry.sdk.trace.SdkTracerProvider;

final Tracer tracer = SdkTracerProvider.builder().build().get("example");
final Map<String, String> namesById = new ConcurrentHashMap<>();

Body withTrace(Body body) {
  Context context = Context.current();
  return () -> {
    try (var _ = context.makeCurrent()) {
      body.execute();
    }
  };
}

void traced(String name, Body body) throws Exception {
  Span span = tracer.spanBuilder(name).startSpan();
  namesById.put(span.getSpanContext().getSpanId(), name);
  String parentId = ((ReadableSpan) span).getParentSpanContext().getSpanId();
  IO.println(name + " is a child of " + namesById.getOrDefault(parentId, "nothing"));
  try (var _ = span.makeCurrent()) {
    body.execute();
  } finally {
    span.end();
  }
}

void query() throws InterruptedException {
  Parallel.invoke(() -> traced("shard 1", this::work), () -> traced("shard 2", this::work));
}

void work() throws InterruptedException {
  Go.sleep(Duration.ofMillis(10));
}

/** OpenTelemetry's current span becomes the parent of those that other goroutines start. */
void main() throws Exception {
  try (var scheduler = Scheduler.builder().propagate(this::withTrace).build()) {
    traced("request", () -> scheduler.run(() -> traced("query", this::query)));
    scheduler.run(() -> traced("clean-up", this::work));
  }
}

// Unordered output:
// request is a child of nothing
// query is a child of request
// shard 1 is a child of query
// shard 2 is a child of query
// clean-up is a child of nothing
