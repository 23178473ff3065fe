package io.gmp.bench.lane;

import io.gmp.Go;
import io.gmp.bench.harness.Experiment;
import io.gmp.bench.harness.GoPeer;
import io.gmp.bench.harness.Trial;
import io.gmp.bench.harness.Work;
import io.gmp.bench.preempt.CodeCopy;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import workloads.Xorshift;

/** One {@link ComputeServer}, with nothing changed but the way it holds its groups back. */
public abstract class LaneExperiment extends Experiment {
  static final Duration WARM_UP = Duration.ofSeconds(1);

  /** About a millisecond. */
  static final int MILLI = 500_000;

  abstract List<Group> groups(Trial trial);

  abstract void measure(int port, Trial trial) throws Exception;

  @Override
  protected List<Integer> procs() {
    return List.of(2);
  }

  public void gmpWoven(Trial trial) throws Exception {
    try (var code = new CodeCopy(Xorshift.class).weave()) {
      serveInLanes(trial, code.newWorkload());
    }
  }

  public void gmp(Trial trial) throws Exception {
    serveInLanes(trial, new Xorshift());
  }

  /** While jobs keep every carrier's own queue full, the JDK may never read a socket. */
  public void virtualThreads(Trial trial) throws Exception {
    try {
      serveWithSemaphores(trial, Thread::startVirtualThread);
    } catch (SocketTimeoutException | ExecutionException e) {
      if (!(e instanceof SocketTimeoutException
          || e.getCause() instanceof SocketTimeoutException)) {
        throw e;
      }
      trial.note("no answer in 3 s", "runs", 1);
    }
  }

  void serveWithSemaphores(Trial trial, Executor readers) throws Exception {
    List<Group> groups = groups(trial);
    serve(trial, new Xorshift(), readers, i -> Dispatcher.semaphore(groups.get(i)));
  }

  public void platformPools(Trial trial) throws Exception {
    List<Group> groups = groups(trial);
    serve(
        trial,
        new Xorshift(),
        Thread.ofPlatform()::start,
        i -> Dispatcher.pool(groups.get(i), trial.procs()));
  }

  public void go(Trial trial) throws Exception {
    String[] groups =
        groups(trial).stream()
            .map(group -> group.threads() + " " + group.maxWaiting() + " " + group.maxWaitMillis())
            .toArray(String[]::new);
    Process server = GoPeer.command("lanes", groups).start();
    measure(Integer.parseInt(server.inputReader().readLine()), trial);
  }

  private void serveInLanes(Trial trial, IntToLongFunction computation) throws Exception {
    List<Group> groups = groups(trial);
    serve(trial, computation, Go::spawn, i -> Dispatcher.lane("group " + i, groups.get(i)));
  }

  private void serve(
      Trial trial, IntToLongFunction computation, Executor readers, IntFunction<Dispatcher> group)
      throws Exception {
    List<Dispatcher> groups = IntStream.range(0, groups(trial).size()).mapToObj(group).toList();
    measure(new ComputeServer(computation, groups).start(readers), trial);
  }

  /** Returns the steps a second that plain threads make on the trial's cores: the best of a few. */
  static double capacity(Trial trial) throws Exception {
    int steps = 20 * MILLI;
    long expected = new Xorshift().applyAsLong(steps);
    long fastest = Long.MAX_VALUE;
    for (int round = 0; round < 8; round++) {
      long start = System.nanoTime();
      List<Future<Long>> threads =
          Stream.generate(() -> Client.inThread(() -> new Xorshift().applyAsLong(steps)))
              .limit(trial.procs())
              .toList();
      for (Future<Long> thread : threads) {
        Work.check(expected, thread.get());
      }
      fastest = Math.min(fastest, System.nanoTime() - start);
    }
    return 1e9 * steps * trial.procs() / fastest;
  }

  /**
   * Has the server's and the client's code compiled, by many small requests. The pauses leave the
   * compiler the cores, of which it would otherwise take a quarter during the measurement.
   */
  static void warmUp(Client client) throws Exception {
    for (int round = 0; round < 3; round++) {
      client.load(30_000, MILLI / 100, WARM_UP.dividedBy(2)).get();
      client.load(30_000, MILLI / 5, WARM_UP.dividedBy(10)).get();
      Thread.sleep(WARM_UP.dividedBy(2));
    }
  }
}
