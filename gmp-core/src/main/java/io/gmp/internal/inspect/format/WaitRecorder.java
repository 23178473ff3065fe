package io.gmp.internal.inspect.format;

import io.gmp.internal.inspect.Inspector;
import io.gmp.internal.inspect.UserFrames;
import io.gmp.internal.inspect.WaitSampler;
import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.Labels;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Records a block or a mutex profile. */
public final class WaitRecorder implements Recorder {
  private final Samples.Kind kind;
  private final Instant began = Instant.now();
  private final long beganAt = Clock.now();
  private final Tally tally = new Tally();
  private final WaitSampler sampler;
  private final AtomicReference<@Nullable Samples> last = new AtomicReference<>();

  private WaitRecorder(Samples.Kind kind, Function<WaitSampler.Sink, WaitSampler> start) {
    this.kind = kind;
    // A goroutine that samples may be deep in its stack, where a class initialiser could fail.
    List<StackTraceElement> here = UserFrames.of(Arrays.asList(new Throwable().getStackTrace()));
    add(new Tally(), new WaitSampler.Site(here, "a", "b", Labels.NONE.with("c", "d")), 0, 0);
    Tally sums = tally;
    sampler = start.apply((site, count, nanos) -> add(sums, site, count, nanos));
  }

  /** Starts a block profile; see {@link WaitSampler#blocks}. */
  public static Recorder blocks(Inspector inspector, long rateNanos) {
    return new WaitRecorder(
        Samples.Kind.BLOCK, sink -> WaitSampler.blocks(inspector, rateNanos, sink));
  }

  /** Starts a mutex profile; see {@link WaitSampler#locks}. */
  public static Recorder locks(Inspector inspector, int fraction) {
    return new WaitRecorder(
        Samples.Kind.MUTEX, sink -> WaitSampler.locks(inspector, fraction, sink));
  }

  private static void add(Tally sums, WaitSampler.Site site, double count, long nanos) {
    sums.add(
        site.frames(), Dump.waitingFor(site.reason(), site.type()), site.labels(), count, nanos);
  }

  @Override
  public Samples samples() {
    Samples ended = last.get();
    return ended != null
        ? ended
        : new Samples(kind, 1, began, Clock.now() - beganAt, tally.stacks());
  }

  @Override
  public void stop() {
    sampler.stop();
    last.compareAndSet(null, samples());
  }
}
