import io.gmp.Go;
import io.gmp.chan.Chan;

/** Two goroutines, and a channel between them. */
void main() throws InterruptedException {
  Chan<String> words = Chan.unbuffered();
  Go.spawn(
      () -> {
        words.send("hello");
        words.send("world");
        words.close();
      });
  for (var word : words) IO.println(word);
}

// Output:
// hello
// world
