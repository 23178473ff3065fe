package io.gmp.bench.harness;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.results.AggregationPolicy;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.ScalarResult;
import org.openjdk.jmh.runner.options.TimeValue;

/** Adds CPU time and allocation to every JMH result, since a peer may win on time by spinning. */
public final class Usage implements InternalProfiler {
  static final String CPU = "cpu";
  static final String ALLOCATED = "allocated";

  private final ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
  private long cpuBefore;
  private long allocatedBefore;

  /** The CPU time of a process and its live descendants, in the OS's ticks of about 10 ms. */
  public static long cpuNanos(ProcessHandle process) {
    return Stream.concat(Stream.of(process), process.descendants())
        .flatMap(each -> each.info().totalCpuDuration().stream())
        .mapToLong(Duration::toNanos)
        .sum();
  }

  @Override
  public String getDescription() {
    return "CPU time, with child processes, and heap allocation, for each operation";
  }

  @Override
  public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {
    cpuBefore = cpuNanos(ProcessHandle.current());
    allocatedBefore = threads.getTotalThreadAllocatedBytes();
  }

  @Override
  public List<ScalarResult> afterIteration(
      BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
    long allocated = threads.getTotalThreadAllocatedBytes() - allocatedBefore;
    long cpu = cpuNanos(ProcessHandle.current()) - cpuBefore;
    double operations = (double) result.getMetadata().getAllOps();
    double nanosPerUnit = (double) benchmark.getTimeUnit().toNanos(1);
    String unit = TimeValue.tuToString(benchmark.getTimeUnit());
    return List.of(
        new ScalarResult(CPU, cpu / nanosPerUnit / operations, unit + "/op", AggregationPolicy.AVG),
        new ScalarResult(ALLOCATED, allocated / operations, "B/op", AggregationPolicy.AVG));
  }
}
