package io.gmp.internal.inspect;

import io.gmp.internal.jdk.LockWait;
import io.gmp.internal.jdk.ThreadInsight;
import io.gmp.internal.jdk.VirtualThreads;
import io.gmp.internal.sched.Clock;
import io.gmp.internal.sched.Extras;
import io.gmp.internal.sched.G;
import io.gmp.internal.sched.Labels;
import io.gmp.internal.sched.M;
import io.gmp.internal.sched.Probe;
import io.gmp.internal.sched.Probes;
import io.gmp.internal.sched.Stack;
import io.gmp.internal.wait.WaitReason;
import io.gmp.internal.wait.Waiter;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Feeds a block or a mutex profile, by Go's sampling rules. */
public abstract class WaitSampler extends Probe {
  /**
   * Where a wait is charged.
   *
   * @param type the class of the JDK object that was waited for, or empty
   */
  public record Site(List<StackTraceElement> frames, String reason, String type, Labels labels) {
    Site(Throwable where, WaitReason reason, Labels labels) {
      this(UserFrames.of(Arrays.asList(where.getStackTrace())), reason.toString(), "", labels);
    }
  }

  /** Takes a sample, already scaled up to stand for those that were passed over. */
  public interface Sink {
    /** Runs on the goroutine that waited or on its M, and must not block. */
    void add(Site site, double count, long nanos);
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
      // Drop the sample: the wait has ended, and must return normally.
    }
  }

  abstract void sample(Stack stack, WaitReason reason, long nanos);

  /**
   * A goroutine samples its own gmp waits. It runs no code of gmp's around a JDK wait, so its M
   * notes the time at which it unmounts, and reads its frames just before it mounts again.
   */
  private static final class Blocks extends WaitSampler {
    private final long rate;
    private final long began = Clock.now();

    Blocks(Inspector inspector, long rate, Sink sink) {
      super(inspector, sink);
      this.rate = rate;
      LockWait.typeOfBlocker(this); // An M must not be the first to load it.
    }

    @Override
    void sample(Stack stack, WaitReason reason, long nanos) {
      if (reason != WaitReason.SLEEP && reason != WaitReason.IO_WAIT && isChosen(nanos)) {
        add(new Site(new Throwable(), reason, Extras.callersLabels()), nanos);
      }
    }

    private boolean isChosen(long nanos) {
      return nanos >= rate || ThreadLocalRandom.current().nextLong(rate) < nanos;
    }

    private void add(Site site, long nanos) {
      sink.add(site, Math.max(1, (double) rate / nanos), Math.max(nanos, rate));
    }

    @Override
    protected void unmounted(M m, Stack stack) {
      G g = stack.goroutine();
      if (g != null) {
        boolean inJdk = stack.waitCode() == 0 && !VirtualThreads.hasYielded(stack.thread());
        try {
          g.setJdkWaitBegan(inJdk ? Clock.now() : 0);
        } catch (OutOfMemoryError noRoom) {
          // Only the sample is lost.
        }
      }
    }

    @Override
    protected void runs(M m, G g) {
      long since = g.jdkWaitBegan();
      Stack stack = g.stack();
      if (since < began || stack == null) {
        return;
      }
      long nanos = Clock.now() - since;
      try {
        Site site = isChosen(nanos) ? jdkSite(stack.thread(), g) : null;
        if (site != null) {
          add(site, nanos);
        }
      } catch (OutOfMemoryError | LinkageError noRoom) {
        // The goroutine must still run.
      }
    }

    /** The JDK submits the thread again after a stack trace, which an M about to run it ignores. */
    private static @Nullable Site jdkSite(Thread thread, G g) {
      List<StackTraceElement> frames = UserFrames.of(Arrays.asList(thread.getStackTrace()));
      if (ThreadInsight.isUnblocked(thread)) {
        boolean waited =
            !frames.isEmpty() && frames.getFirst().getClassName().equals("java.lang.Object");
        return new Site(frames, waited ? "Object.wait" : "synchronized", "", g.labels());
      }
      if (!Census.refine(ThreadInsight.PARK, frames).equals(ThreadInsight.PARK)) {
        return null;
      }
      Object blocker = LockSupport.getBlocker(thread);
      String type = blocker == null ? "" : LockWait.typeOfBlocker(blocker);
      return new Site(frames, ThreadInsight.PARK, type, g.labels());
    }
  }

  private static final class Locks extends WaitSampler {
    private final int fraction;

    Locks(Inspector inspector, int fraction, Sink sink) {
      super(inspector, sink);
      this.fraction = fraction;
      var unused = new Release(this, null); // Runtime code must not be the first to load it.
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
          sink.add(new Site(release, reason, release.labels), fraction, nanos * fraction);
        }
      }
    }
  }

  /** One sampler's note of a release. Its cause is another sampler's note of the same. */
  @SuppressWarnings("serial") // Never thrown.
  private static final class Release extends Throwable {
    final WaitSampler sampler;
    final Labels labels = Extras.callersLabels();

    Release(WaitSampler sampler, @Nullable Throwable other) {
      super(null, other);
      this.sampler = sampler;
    }
  }
}
