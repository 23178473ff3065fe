import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.chan.Chan;
import io.gmp.diag.Diagnostics;
import io.gmp.diag.GoroutineInfo;

/** A goroutine keeps the labels under which it was started, and diagnostics show them. */
void main() throws InterruptedException {
  Chan<String> rows = Chan.unbuffered();
  Go.withLabel("tenant", "acme", () -> Go.spawn("report", () -> rows.receive()));
  Diagnostics diagnostics = Diagnostics.of(Go.scheduler());
  while (diagnostics.stats().goroutines(Goroutine.State.WAITING) == 0) {
    Go.gosched();
  }
  for (GoroutineInfo goroutine : diagnostics.goroutines()) {
    IO.println(goroutine.name() + " " + goroutine.labels());
  }
}

// Output:
// report {tenant=acme}
