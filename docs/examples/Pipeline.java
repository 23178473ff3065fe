import io.gmp.chan.Chan;
import io.gmp.chan.ReceiveChan;
import io.gmp.chan.SendChan;
import io.gmp.context.Context;
import io.gmp.sync.ErrGroup;

void count(SendChan<Long> out) throws InterruptedException {
  for (long n = 1; ; n++) out.send(n);
}

void square(ReceiveChan<Long> in, SendChan<Long> out) throws InterruptedException {
  for (long n : in) out.send(n * n);
}

/** An endless source fans out to three stages, which fan in to a reader that leaves early. */
void main() throws InterruptedException {
  Chan<Long> numbers = Chan.unbuffered();
  Chan<Long> squares = Chan.unbuffered();
  try (var stages = ErrGroup.of(Context.background())) {
    stages.spawn(() -> count(numbers));
    for (int i = 0; i < 3; i++) stages.spawn(() -> square(numbers, squares));
    for (long square : squares) {
      if (square == 144) break;
    }
    IO.println("144 is a square");
  } // Cancels the stages wherever they are blocked, and waits for them.
}

// Output:
// 144 is a square
