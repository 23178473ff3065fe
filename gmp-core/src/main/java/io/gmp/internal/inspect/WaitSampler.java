package io.gmp.internal.inspect;

import io.gmp.internal.sched.G;
import io.gmp.internal.sched.Probe;
import io.gmp.internal.sched.Probes;
import io.gmp.internal.sched.Stack;
import io.gmp.internal.wait.WaitReason;
import io.gmp.internal.wait.Waiter;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Feeds a block or a mutex profile, by Go's sampling rules. */
public abstract class WaitSampler extends Probe {
  /** Takes a sample, already scaled up to stand for those that were passed over. */
  public interface Sink {
    /** Runs on the goroutine that waited, and must not block. */
    void add(Throwable site, WaitReason reason, double count, long nanos);
  }

  private final Probes probes;
  final Sink sink;

  private WaitSampler(Inspector inspector, Sink sink) {
    probes = inspector.engine.probes();
    this.sink = sink;
  }

  /** Starts sampling one wait for every {@code rateNanos} spent waiting, at the waiter's stack. */
  public static WaitSampler blocks(Inspector inspector, long rateNanos, Sink sink) {
    return started(new Blocks(inspector, rateNanos, sink));
  }

  /** Starts sampling one in {@code fraction} waits for a lock, at the stack that released it. */
  public static WaitSampler locks(Inspector inspector, int fraction, Sink sink) {
    return started(new Locks(inspector, fraction, sink));
  }

  private static WaitSampler started(WaitSampler sampler) {
    Census.initialize();
    sampler.probes.attach(sampler);
    return sampler;
  }

  /** Stops sampling. A sample that has begun may still arrive. */
  public final void stop() {
    probes.detach(this);
  }

  @Override
  protected final boolean timesWaits() {
    return true;
  }

  @Override
  protected final void waited(Stack stack, byte waitCode, long nanos) {
    try {
      sample(stack, WaitReason.ofCode(waitCode), nanos);
    } catch (OutOfMemoryError | StackOverflowError noRoom) {
      // The wait is over, and its caller must learn that. Only the sample is lost.
    }
  }

  abstract void sample(Stack stack, WaitReason reason, long nanos);

  private static final class Blocks extends WaitSampler {
    private final long rate;

    Blocks(Inspector inspector, long rate, Sink sink) {
      super(inspector, sink);
      this.rate = rate;
    }

    @Override
    void sample(Stack stack, WaitReason reason, long nanos) {
      if (reason == WaitReason.SLEEP || reason == WaitReason.IO_WAIT) {
        return;
      }
      if (nanos >= rate) {
        sink.add(new Throwable(), reason, 1, nanos);
      } else if (ThreadLocalRandom.current().nextLong(rate) < nanos) {
        sink.add(new Throwable(), reason, (double) rate / nanos, rate);
      }
    }
  }

  private static final class Locks extends WaitSampler {
    private final int fraction;

    Locks(Inspector inspector, int fraction, Sink sink) {
      super(inspector, sink);
      this.fraction = fraction;
      var _ = new Release(this, null); // Runtime code must not be the first to load it.
    }

    /** The waiter is parked and not yet queued, so its fields are the waker's for a moment. */
    @Override
    protected void readied(G g) {
      Stack stack = g.stack();
      Waiter waiter = stack == null || !isLock(WaitReason.of(stack)) ? null : Waiter.of(stack);
      if (waiter != null && ThreadLocalRandom.current().nextInt(fraction) == 0) {
        try {
          waiter.releasedAt = new Release(this, waiter.releasedAt);
        } catch (OutOfMemoryError | StackOverflowError noRoom) {
          // The wake-up must go on.
        }
      }
    }

    private static boolean isLock(@Nullable WaitReason reason) {
      return reason == WaitReason.MUTEX_LOCK
          || reason == WaitReason.RWMUTEX_LOCK
          || reason == WaitReason.RWMUTEX_RLOCK;
    }

    @Override
    void sample(Stack stack, WaitReason reason, long nanos) {
      Waiter waiter = Waiter.of(stack);
      Throwable site = waiter == null ? null : waiter.releasedAt;
      for (; site instanceof Release release; site = release.getCause()) {
        if (equals(release.sampler)) {
          sink.add(release, reason, fraction, nanos * fraction);
        }
      }
    }
  }

  /** One sampler's note of a release. Its cause is another sampler's note of the same. */
  @SuppressWarnings("serial") // Never thrown.
  private static final class Release extends Throwable {
    final WaitSampler sampler;

    Release(WaitSampler sampler, @Nullable Throwable other) {
      super(null, other);
      this.sampler = sampler;
    }
  }
}
