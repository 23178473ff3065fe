package io.gmp.bench.lane;

import io.gmp.bench.harness.Trial;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;

/**
 * A thousand requests a second of 0.1 ms, first alone and then beside an endless batch of 20 ms
 * jobs. The setting is how many of those jobs may run at once.
 */
public class BesideBatch extends LaneExperiment {
  private static final int REQUESTS_PER_SECOND = 1000;
  private static final int REQUEST_STEPS = MILLI / 10;
  private static final int JOB_STEPS = 20 * MILLI;

  @Override
  protected List<String> settings() {
    return List.of("2", "1");
  }

  @Override
  List<Group> groups(Trial trial) {
    return List.of(Group.OPEN, new Group(Group.BACKGROUND, Integer.parseInt(trial.setting())));
  }

  @Override
  void measure(int port, Trial trial) throws Exception {
    var requests = new Client(port, 0);
    var batch = new Client(port, 1);
    warmUp(requests);
    Duration fifth = trial.duration().dividedBy(5);
    double idle = requests.load(REQUESTS_PER_SECOND, REQUEST_STEPS, fifth).get().p99Millis();

    batch.startJobs(16, JOB_STEPS);
    Thread.sleep(WARM_UP.dividedBy(2));
    Future<Client.Outcome> load =
        requests.load(REQUESTS_PER_SECOND, REQUEST_STEPS, fifth.multipliedBy(3));
    double beside = jobsPerSecond(batch, fifth.multipliedBy(3));
    trial.cost("99th percentile", "ms", load.get().p99Millis());
    trial.note("with no batch", "ms", idle);
    trial.rate("jobs", "1/s", beside);
    trial.note("of those with no requests", "%", 100 * beside / jobsPerSecond(batch, fifth));
  }

  private static double jobsPerSecond(Client batch, Duration duration) throws Exception {
    long before = batch.jobsDone();
    long start = System.nanoTime();
    Thread.sleep(duration);
    return (batch.jobsDone() - before) * 1e9 / (System.nanoTime() - start);
  }
}
