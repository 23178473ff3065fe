import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Scheduler;
import io.gmp.context.Context;
import io.gmp.sync.ErrGroup;
import org.slf4j.MDC;

Body withMdc(Body body) {
  Map<String, String> copy = MDC.getCopyOfContextMap();
  if (copy == null) return body;
  return () -> {
    MDC.setContextMap(copy);
    body.execute(); // No need to clear it: a goroutine's thread locals end with it.
  };
}

void log(String message) {
  IO.println("[" + MDC.get("request") + "] " + message);
}

/** SLF4J's MDC follows a request into every goroutine that it starts, and into no other. */
void main() {
  Scheduler.builder().propagate(this::withMdc).buildDefault();
  MDC.put("request", "r-1");
  Go.main(
      () -> {
        log("main");
        try (var group = ErrGroup.of(Context.background())) {
          group.spawn(() -> Go.spawn(() -> log("grandchild")).join());
          group.await();
        }
        MDC.put("request", "r-2");
        try (var executor = Go.scheduler().newExecutor()) {
          executor.execute(() -> log("task"));
        }
        MDC.clear();
        Go.spawn(() -> log("background work")).join();
      });
}

// Output:
// [r-1] main
// [r-1] grandchild
// [r-2] task
// [null] background work
