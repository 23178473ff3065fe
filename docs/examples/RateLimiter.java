import io.gmp.Go;
import io.gmp.chan.Chan;
import io.gmp.time.Ticker;
import io.gmp.time.Time;

/** A token bucket: a burst of three requests, and then one every 50 ms. */
void main() throws InterruptedException {
  Instant start = Time.now();
  Chan<Instant> tokens = Chan.buffered(3);
  for (int i = 0; i < 3; i++) tokens.send(start);
  var ticker = Ticker.start(Duration.ofMillis(50));
  Go.spawn(
      () -> {
        for (var tick : ticker.chan()) tokens.send(tick);
      });
  for (int request = 1; request <= 5; request++) {
    IO.println(request + (start.equals(tokens.receive()) ? " in the burst" : " on a tick"));
  }
}

// Output:
// 1 in the burst
// 2 in the burst
// 3 in the burst
// 4 on a tick
// 5 on a tick
