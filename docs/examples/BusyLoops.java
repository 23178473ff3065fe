import io.gmp.Go;
import io.gmp.Goroutine;

/** Twenty loops that never wait, on one P, and a sleeper that still wakes. */
void crunch() {
  var prime = BigInteger.TWO;
  while (!Thread.interrupted()) {
    prime = prime.nextProbablePrime();
    Go.checkpoint(); // Without it, each loop would overrun onto a thread of its own.
  }
}

void main() {
  Go.main(
      () -> {
        Go.maxProcs(1);
        List<Goroutine> loops = Stream.generate(() -> Go.spawn(this::crunch)).limit(20).toList();
        for (int tick = 1; tick <= 3; tick++) {
          Go.sleep(Duration.ofMillis(20));
          IO.println("tick " + tick);
        }
        loops.forEach(Goroutine::cancel);
        for (Goroutine loop : loops) loop.join();
        IO.println("all stopped");
      });
}

// Output:
// tick 1
// tick 2
// tick 3
// all stopped
