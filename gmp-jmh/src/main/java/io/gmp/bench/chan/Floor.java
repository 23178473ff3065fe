package io.gmp.bench.chan;

import static java.lang.invoke.MethodType.methodType;

import io.gmp.bench.harness.Work;
import io.gmp.internal.jdk.VirtualThreads;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.locks.LockSupport;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/**
 * What the JDK charges for a switch, beside {@link PingPong}. The two floors run on one thread and
 * have no channel and no thread-safe queue. An operation is one switch.
 */
@OperationsPerInvocation(Floor.SWITCHES)
@Fork(value = 1, jvmArgsAppend = "--add-exports=java.base/jdk.internal.vm=ALL-UNNAMED")
public class Floor extends Work {
  static final int SWITCHES = 2 * PingPong.TRIPS;

  private final PingPong pingPong = new PingPong();
  private long switches;

  @Benchmark
  public long gmp() throws Exception {
    return pingPong.gmp();
  }

  /** Two bare continuations take turns. They are not threads, so locks and sockets would break. */
  @Benchmark
  public long continuation() throws Throwable {
    switches = 0;
    Object first = (Object) Continuations.CREATE.invokeExact((Runnable) this::yieldAtEachTrip);
    Object second = (Object) Continuations.CREATE.invokeExact((Runnable) this::yieldAtEachTrip);
    for (int i = 0; i <= PingPong.TRIPS; i++) {
      Continuations.RUN.invokeExact(first);
      Continuations.RUN.invokeExact(second);
    }
    return check(SWITCHES, switches);
  }

  private void yieldAtEachTrip() {
    try {
      for (int i = 0; i < PingPong.TRIPS; i++) {
        if ((boolean) Continuations.YIELD.invokeExact()) {
          switches++;
        }
      }
    } catch (Throwable t) {
      throw new IllegalStateException(t);
    }
  }

  /** Two virtual threads wake each other and park, on an executor that is a plain queue. */
  @Benchmark
  public long parkUnpark() {
    switches = 0;
    Queue<Runnable> runnable = new ArrayDeque<>();
    var pair = new Thread[2];
    pair[0] = VirtualThreads.create(runnable::add, () -> takeTurns(0, pair[1]), false);
    pair[1] = VirtualThreads.create(runnable::add, () -> takeTurns(1, pair[0]), false);
    pair[0].start();
    pair[1].start();
    for (Runnable next = runnable.poll(); next != null; next = runnable.poll()) {
      next.run();
    }
    return check(SWITCHES, switches);
  }

  private void takeTurns(int parity, Thread other) {
    for (int i = 0; i < PingPong.TRIPS; i++) {
      while ((switches & 1) != parity) {
        LockSupport.park();
      }
      switches++;
      LockSupport.unpark(other);
    }
  }

  /** {@code jdk.internal.vm.Continuation}, which javac does not let this module name. */
  private static final class Continuations {
    static final MethodHandle CREATE;
    static final MethodHandle RUN;
    static final MethodHandle YIELD;

    static {
      try {
        Class<?> type = Class.forName("jdk.internal.vm.Continuation");
        Class<?> scopeType = Class.forName("jdk.internal.vm.ContinuationScope");
        Object scope = scopeType.getConstructor(String.class).newInstance("floor");
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        CREATE =
            lookup
                .findConstructor(type, methodType(void.class, scopeType, Runnable.class))
                .bindTo(scope)
                .asType(methodType(Object.class, Runnable.class));
        RUN =
            lookup
                .findVirtual(type, "run", methodType(void.class))
                .asType(methodType(void.class, Object.class));
        YIELD =
            lookup.findStatic(type, "yield", methodType(boolean.class, scopeType)).bindTo(scope);
      } catch (ReflectiveOperationException e) {
        throw new LinkageError("no Continuation", e);
      }
    }
  }
}
