package io.gmp.internal.jdk;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Delayed;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Lets a carrier keep the timeout of a virtual thread's {@code parkNanos}, and so of every JDK
 * sleep and timed wait other than {@code Object.wait}.
 *
 * <p>The JDK starts that timeout on the carrier, just after the unmount, through a static array of
 * executors. It cancels the timeout on the next carrier, just before the mount. A {@link
 * TimeoutRouter} in each slot of the array asks the carrier through a JDK interface, so the JDK
 * holds nothing of gmp's, and any number of copies of gmp share the routers.
 */
public final class TimeoutHook {
  private static final String SLOTS_OWNER = "java.lang.VirtualThread$DelayedTaskSchedulers";
  private static final String ROUTER_NAME = "java.lang.CarrierTimeoutRouter";

  private static final Cancellation CANCELLATION = new Cancellation();

  // Written under the class's monitor, before the first engine has an M.
  private static boolean tried;
  private static volatile boolean inForce;

  private TimeoutHook() {}

  /** A platform thread that can keep the timeouts of the virtual threads that it runs. */
  public interface Carrier extends LongFunction<@Nullable Object> {
    /**
     * Arranges to unpark the thread that has just unmounted, after {@code nanos}. Returns false to
     * leave that to the JDK.
     */
    boolean startTimeout(long nanos);

    /** Stops the timeout of the thread that is about to be mounted. It may have fired already. */
    void cancelTimeout();

    /** The router's way in. */
    @Override
    default @Nullable Object apply(long nanos) {
      return startTimeout(nanos) ? CANCELLATION : null;
    }
  }

  /** Returns whether the hook is installed, and has passed its self-test. */
  public static boolean isInForce() {
    return inForce;
  }

  /** Installs the hook, at the first call. If this JDK differs, its own timers stay in charge. */
  public static synchronized void install() {
    if (tried || !JdkHooks.enabled()) {
      return;
    }
    tried = true;
    try {
      inForce = fillSlotsAndTest();
    } catch (Exception | LinkageError differs) {
      // Timed waits go the JDK's way, and the statistics say so.
    }
  }

  private static boolean fillSlotsAndTest()
      throws ReflectiveOperationException, IOException, InterruptedException {
    Lookups owner = Lookups.in(SLOTS_OWNER);
    Object[] slots = (Object[]) owner.staticValue("INSTANCE", ScheduledExecutorService[].class);
    synchronized (slots) { // Against other copies of gmp.
      Object[] before = slots.clone();
      boolean passed = false;
      try {
        Lookups router = owner.defineCopy(TimeoutRouter.class, ROUTER_NAME);
        for (int i = 0; i < slots.length; i++) {
          if (!router.target().isInstance(slots[i])) {
            slots[i] = router.newInstance(ScheduledExecutorService.class, slots[i]);
          }
        }
        passed = TimeoutSelfTest.passes();
      } finally {
        if (!passed) {
          System.arraycopy(before, 0, slots, 0, slots.length);
        }
      }
      return passed;
    }
  }

  /** What the JDK keeps for every timeout that a carrier has taken. It only ever cancels it. */
  private static final class Cancellation extends CompletableFuture<Object>
      implements ScheduledFuture<Object> {
    @Override
    public boolean cancel(boolean mayInterrupt) {
      if (Thread.currentThread() instanceof Carrier carrier) {
        carrier.cancelTimeout();
      }
      return true;
    }

    @Override
    public long getDelay(TimeUnit unit) {
      throw new UnsupportedOperationException();
    }

    @Override
    public int compareTo(Delayed other) {
      throw new UnsupportedOperationException();
    }
  }
}
