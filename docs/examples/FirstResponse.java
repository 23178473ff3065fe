import io.gmp.Go;
import io.gmp.chan.Chan;
import io.gmp.context.Context;
import io.gmp.sync.ErrGroup;

String ask(String replica) throws InterruptedException {
  Go.sleep(replica.equals("near") ? Duration.ofMillis(10) : Duration.ofHours(1));
  return "an answer from " + replica;
}

/** Asks every replica, takes the first answer, and cancels the other requests. */
void main() throws InterruptedException {
  Chan<String> answers = Chan.unbuffered();
  try (var requests = ErrGroup.of(Context.background())) {
    for (var replica : List.of("far", "near", "down")) {
      requests.spawn(() -> answers.send(ask(replica)));
    }
    IO.println(requests.context().call(answers::receive));
  }
}

// Output:
// an answer from near
