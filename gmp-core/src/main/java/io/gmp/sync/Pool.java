package io.gmp.sync;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.concurrent.Fields;
import io.gmp.internal.concurrent.SpinLock;
import io.gmp.internal.jdk.Headroom;
import io.gmp.internal.sched.M;
import io.gmp.internal.sched.P;
import io.gmp.internal.sched.SafePoint;
import io.gmp.internal.sched.Simulator;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.Cleaner;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps objects that are expensive to make for their next user, like {@code sync.Pool}. It takes
 * the place of a {@link ThreadLocal} cache, which would end with each goroutine.
 *
 * {@snippet :
 * static final Pool<byte[]> BUFFERS = new Pool<>(() -> new byte[64 * 1024]);
 *
 * byte[] buffer = BUFFERS.get();
 * try {
 *   copy(in, out, buffer);
 * } finally {
 *   BUFFERS.put(buffer);
 * }
 * }
 *
 * <p>Each P has a store of its own, and any thread may use the pool. An object that lies unused
 * from one garbage collection to the next is dropped without notice, so do not pool what must be
 * closed. A {@link #put} happens before the {@link #get} that returns its object. A simulation
 * starts with every pool empty, and drops nothing.
 *
 * @param <T> the object
 */
public final class Pool<T> {
  private static final int SHARDS =
      Integer.highestOneBit(2 * Runtime.getRuntime().availableProcessors() - 1);
  private static final VarHandle SWEEP_DUE =
      Fields.handle(MethodHandles.lookup(), "sweepDue", boolean.class);

  /** Holds the thread that sweeps, which starts at the first {@link #put}. */
  private static final class Sweeper {
    private static final Cleaner CLEANER = Cleaner.create();

    static void afterNextCollection(Runnable action) {
      CLEANER.register(new Object(), action);
    }
  }

  private record Simulated<T>(WeakReference<Simulator> simulator, PoolShard<T> shard) {}

  private final Supplier<? extends T> factory;
  private final Executor afterNextCollection;
  private final PoolShard<T>[] shards;

  /**
   * Whether a sweep will follow the next collection. A put fills a shard and then reads this; a
   * sweep clears this and then looks at the shards. The shard's lock orders the two, so a pool that
   * holds anything is swept again, and an empty one is not kept reachable.
   */
  private volatile boolean sweepDue;

  private final SpinLock simulationsLock = new SpinLock();
  private final List<Simulated<T>> simulations = new ArrayList<>();

  /**
   * Creates an empty pool.
   *
   * @param factory makes an object, never null, for a {@link #get} that finds none
   */
  public Pool(Supplier<? extends T> factory) {
    this(factory, Sweeper::afterNextCollection);
  }

  @SuppressWarnings("unchecked")
  Pool(Supplier<? extends T> factory, Executor afterNextCollection) {
    this.factory = requireNonNull(factory, "factory");
    this.afterNextCollection = afterNextCollection;
    shards = (PoolShard<T>[]) new PoolShard<?>[SHARDS];
    for (int i = 0; i < SHARDS; i++) {
      shards[i] = PoolShard.create();
    }
  }

  /**
   * Takes an object out of the pool, or else makes one. It never waits.
   *
   * @return an object as its last user left it, or a new one
   */
  public T get() {
    Headroom.ensure();
    SafePoint.poll();
    Simulator simulator = Simulator.current();
    T kept = simulator == null ? take() : shardOf(simulator).poll();
    return kept != null ? kept : requireNonNull(factory.get(), "the pool's factory returned null");
  }

  /** Looks in the caller's own shard first. */
  private @Nullable T take() {
    int own = callersShard();
    for (int i = 0; i < SHARDS; i++) {
      T kept = shards[(own + i) & (SHARDS - 1)].poll();
      if (kept != null) {
        return kept;
      }
    }
    return null;
  }

  /**
   * Gives the pool an object, which the caller must no longer use, nor put again.
   *
   * @param object not null; it need not have come from this pool
   */
  public void put(T object) {
    requireNonNull(object, "object");
    Simulator simulator = Simulator.current();
    if (simulator != null) {
      shardOf(simulator).push(object);
      Simulator.choicePoint();
      return;
    }
    shards[callersShard()].push(object);
    if (!sweepDue) {
      requestSweep();
    }
  }

  /** A stale answer only costs time, since each shard has a lock. */
  private static int callersShard() {
    M m = M.current();
    P p = m == null ? null : m.heldP();
    return (p == null ? (int) Thread.currentThread().threadId() : p.id()) & (SHARDS - 1);
  }

  private void requestSweep() {
    if (SWEEP_DUE.compareAndSet(this, false, true)) {
      try {
        afterNextCollection.execute(this::sweep);
      } catch (OutOfMemoryError | StackOverflowError notRequested) {
        sweepDue = false; // A put often stands in a finally block. The next one asks again.
      }
    }
  }

  private void sweep() {
    sweepDue = false;
    boolean anyLeft = false;
    for (PoolShard<T> shard : shards) {
      anyLeft |= shard.dropUnused();
    }
    if (anyLeft) {
      requestSweep();
    }
  }

  /** Neither the collector nor an earlier run may change what a seed does. */
  private PoolShard<T> shardOf(Simulator simulator) {
    simulationsLock.lock();
    try {
      for (Simulated<T> each : simulations) {
        if (each.simulator.refersTo(simulator)) {
          return each.shard;
        }
      }
      simulations.removeIf(each -> each.simulator.refersTo(null));
      PoolShard<T> shard = PoolShard.create();
      simulations.add(new Simulated<>(new WeakReference<>(simulator), shard));
      return shard;
    } finally {
      simulationsLock.unlock();
    }
  }
}
