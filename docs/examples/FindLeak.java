import io.gmp.Go;
import io.gmp.chan.Chan;
import io.gmp.diag.Diagnostics;
import io.gmp.diag.GoroutineInfo;

/** Gives up on a slow reply, and leaves its sender waiting for a receiver that never comes. */
void fetch(Chan<Void> serverAnswers) throws InterruptedException {
  Chan<String> reply = Chan.unbuffered(); // Chan.buffered(1) would mend it.
  Go.spawn(
      "fetch",
      () -> {
        serverAnswers.receive();
        reply.send("late");
      });
  IO.println(reply.tryReceive(Duration.ofMillis(10)));
}

void main() throws InterruptedException {
  Chan<Void> serverAnswers = Chan.unbuffered();
  Go.scheduler().run(() -> fetch(serverAnswers));
  serverAnswers.close();

  Diagnostics diagnostics = Diagnostics.of(Go.scheduler());
  while (diagnostics.leaks().isEmpty()) {
    Thread.sleep(10); // The sender has yet to reach its send.
  }
  for (GoroutineInfo leak : diagnostics.leaks()) {
    IO.println(leak.name() + " can never leave its " + leak.waitReason());
  }
}

// Output:
// Empty[]
// fetch can never leave its chan send
