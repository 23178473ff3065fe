package io.gmp.bench.lane;

import io.gmp.bench.harness.Trial;
import java.util.List;

/** Four tasks with three quarters of the weight, against 400. All run 1 ms jobs without end. */
public class Shares extends LaneExperiment {
  @Override
  List<Group> groups(Trial trial) {
    return List.of(new Group(300, 3), new Group(100, 1));
  }

  /** The connections only count jobs here, so they get threads that the jobs cannot starve. */
  @Override
  public void virtualThreads(Trial trial) throws Exception {
    serveWithSemaphores(trial, Thread.ofPlatform()::start);
  }

  @Override
  void measure(int port, Trial trial) throws Exception {
    var few = new Client(port, 0);
    var many = new Client(port, 1);
    few.startJobs(4, MILLI);
    many.startJobs(400, MILLI);
    Thread.sleep(WARM_UP);
    long fewBefore = few.jobsDone();
    long manyBefore = many.jobsDone();
    long start = System.nanoTime();
    Thread.sleep(trial.duration());
    long fewDone = few.jobsDone() - fewBefore;
    long allDone = fewDone + many.jobsDone() - manyBefore;
    trial.rate("jobs", "1/s", allDone * 1e9 / (System.nanoTime() - start));
    trial.note("share of the four", "%", 100.0 * fewDone / allDone);
  }
}
