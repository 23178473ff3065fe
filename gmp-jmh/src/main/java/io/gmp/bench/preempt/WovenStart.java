package io.gmp.bench.preempt;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.gmp.bench.harness.Experiment;
import io.gmp.bench.harness.Trial;
import io.gmp.bench.harness.Work;
import java.util.List;
import java.util.function.LongSupplier;
import workloads.JsonParsing;

/**
 * What linking safe points adds to a cold start: a new JVM's time to load Jackson, write a document
 * and read it back. One trial is one sample, so ask for several forks.
 */
public class WovenStart extends Experiment {
  @Override
  protected List<Integer> procs() {
    return List.of(1);
  }

  public void gmp(Trial trial) throws Exception {
    try (CodeCopy code = jackson().weave()) {
      firstUse(trial, code);
    }
  }

  public void unwoven(Trial trial) throws Exception {
    try (CodeCopy code = jackson()) {
      firstUse(trial, code);
    }
  }

  private static CodeCopy jackson() throws Exception {
    return new CodeCopy(JsonParsing.class, ObjectMapper.class, JsonParser.class);
  }

  private static void firstUse(Trial trial, CodeCopy code) throws Exception {
    long start = System.nanoTime();
    long sum = code.<LongSupplier>newWorkload().getAsLong();
    trial.cost("first use", "ms", (System.nanoTime() - start) / 1e6);
    Work.check(new JsonParsing().getAsLong(), sum);
  }
}
