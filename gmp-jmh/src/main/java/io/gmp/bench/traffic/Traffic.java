package io.gmp.bench.traffic;

import io.gmp.bench.chan.Ring;
import io.gmp.bench.harness.Experiment;
import io.gmp.bench.harness.Trial;
import io.gmp.bench.sched.Gosched;
import io.gmp.bench.sched.SpawnBatch;
import io.gmp.bench.sched.SpawnTree;
import io.gmp.bench.sched.SubmitBatch;
import java.lang.reflect.Method;
import java.util.List;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/** Counts each {@link Event} while the workloads of other benchmarks run on many Ps. */
public class Traffic extends Experiment {
  private static final List<Class<?>> WORKLOADS =
      List.of(SpawnBatch.class, SubmitBatch.class, SpawnTree.class, Gosched.class, Ring.class);

  @Override
  protected List<Integer> procs() {
    return List.of(2, 8, 64);
  }

  @Override
  protected List<String> settings() {
    return WORKLOADS.stream().map(Class::getSimpleName).toList();
  }

  public void gmp(Trial trial) throws ReflectiveOperationException {
    Class<?> original = WORKLOADS.get(settings().indexOf(trial.setting()));
    var loader = new CountingLoader();
    Class<?> workload = loader.loadClass(original.getName());
    long nanos = trial.duration().toNanos() / 3;
    repeat(workload, nanos);
    loader.checkAllFound();
    for (Event event : Event.values()) {
      event.occurrences.reset();
    }
    double thousands = repeat(workload, nanos) / 1e3;
    for (Event event : Event.values()) {
      trial.note(event.label, "per 1,000", event.occurrences.sum() / thousands);
    }
  }

  /** Returns how many operations were done. */
  private static long repeat(Class<?> workload, long nanos) throws ReflectiveOperationException {
    Object state = workload.getConstructor().newInstance();
    Method work = workload.getMethod("gmp");
    int operations = workload.getAnnotation(OperationsPerInvocation.class).value();
    long done = 0;
    for (long start = System.nanoTime(); System.nanoTime() - start < nanos; done += operations) {
      work.invoke(state);
    }
    return done;
  }
}
