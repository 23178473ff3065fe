import io.gmp.Go;
import io.gmp.sync.WaitGroup;

/** Spawns a goroutine for each piece of work, and waits for them all. */
void main() throws InterruptedException {
  var squares = new int[5];
  var group = new WaitGroup();
  for (int i = 0; i < squares.length; i++) {
    int n = i;
    group.spawn(
        () -> {
          Go.sleep(Duration.ofMillis(10));
          squares[n] = n * n;
        });
  }
  group.await();
  IO.println(Arrays.toString(squares));
}

// Output:
// [0, 1, 4, 9, 16]
