import io.gmp.Go;
import io.gmp.chan.Chan;

Chan<Integer> generate() {
  Chan<Integer> out = Chan.unbuffered();
  Go.spawn(
      () -> {
        for (int n = 2; ; n++) out.send(n);
      });
  return out;
}

Chan<Integer> filter(Chan<Integer> in, int prime) {
  Chan<Integer> out = Chan.unbuffered();
  Go.spawn(
      () -> {
        for (int n : in) if (n % prime != 0) out.send(n);
      });
  return out;
}

/** A chain of goroutines, one for each prime. They keep no JVM alive. */
void main() throws InterruptedException {
  var candidates = generate();
  for (int i = 0; i < 6; i++) {
    int prime = Objects.requireNonNull(candidates.receive());
    IO.println(prime);
    candidates = filter(candidates, prime);
  }
}

// Output:
// 2
// 3
// 5
// 7
// 11
// 13
