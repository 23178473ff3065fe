import io.gmp.Go;
import io.gmp.chan.Chan;
import io.gmp.chan.ReceiveChan;
import io.gmp.chan.SendChan;

void worker(ReceiveChan<Integer> jobs, SendChan<Integer> results) throws InterruptedException {
  for (int job : jobs) {
    Go.sleep(Duration.ofMillis(10));
    results.send(job * 2);
  }
}

/** Three workers share five jobs. */
void main() throws InterruptedException {
  Chan<Integer> jobs = Chan.buffered(5);
  Chan<Integer> results = Chan.buffered(5);
  for (int i = 0; i < 3; i++) Go.spawn(() -> worker(jobs, results));
  for (int job = 1; job <= 5; job++) jobs.send(job);
  jobs.close();
  for (int i = 0; i < 5; i++) IO.println(results.receive());
}

// Unordered output:
// 2
// 4
// 6
// 8
// 10
