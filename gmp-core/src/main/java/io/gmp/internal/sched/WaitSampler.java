package io.gmp.internal.sched;

import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Feeds a block or a mutex profile, by Go's sampling rules. */
public abstract class WaitSampler extends Probe {
  /** Takes a sample, already scaled up to stand for those that were passed over. */
  public interface Sink {
    /** Runs on the goroutine that waited, and must not block. */
    void add(Throwable site, WaitReason reason, double count, long nanos);
  }

  private final Engine engine;
  final Sink sink;

  private WaitSampler(Inspector inspector, Sink sink) {
    engine = inspector.engine;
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
    sampler.engine.probes.attach(sampler);
    return sampler;
  }

  /** Stops sampling. A sample that has begun may still arrive. */
  public final void stop() {
    engine.probes.detach(this);
  }

  @Override
  final boolean timesWaits() {
    return true;
  }

  @Override
  final void waited(Stack stack, WaitReason reason, long nanos) {
    try {
      sample(stack, reason, nanos);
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
    void readied(G g) {
      Stack stack = g.stack;
      Waiter waiter = stack == null || !isLock(stack.gmpWait()) ? null : stack.waiter;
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
      Throwable site = stack.waiter == null ? null : stack.waiter.releasedAt;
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
