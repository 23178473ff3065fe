package io.gmp.internal.jdk;

import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntBinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Lets a carrier thread take over the socket waits of the virtual threads that it runs.
 *
 * <p>A virtual thread that must wait for a JDK socket registers with one of the JDK's pollers, and
 * parks. The hook puts a {@link PollerWrapper} around each of those. The wrapper offers the
 * registration to the carrier, if that is an {@link IntBinaryOperator}, and otherwise passes it on.
 * The JDK still notes the thread in its own table, through which a close wakes it.
 *
 * <p>The wrapper's class is defined in {@code java.base} and refers to nothing of gmp's. So it
 * keeps no scheduler or class loader alive, and serves every copy of gmp in the JVM.
 */
public final class SocketHook {
  // The first argument of the carrier's method. The second is the descriptor, and the result is
  // TAKEN or DECLINED. The request that ends a wait is the negative of the one that began it.
  public static final int READ = Epoll.IN;
  public static final int WRITE = Epoll.OUT;
  public static final int TAKEN = 1;
  public static final int DECLINED = 0;

  static final String POLLER = "sun.nio.ch.Poller";

  private static volatile boolean installed;
  private static volatile boolean tried;

  /** The JDK's tables of waiting threads, one for each poller. */
  private static final List<Map<Integer, Thread>> TABLES = new ArrayList<>();

  /** Tells whether the JDK's pollers have yet to start. Null if that cannot be told. */
  private static volatile @Nullable MethodHandle pollersAbsent;

  private SocketHook() {}

  /** Looks up what {@link #isDue} needs. Call that once too, so that sysmon need not link it. */
  public static void prepare() {
    try {
      MethodHandle absent = Lookups.in(POLLER).isUninitialized();
      pollersAbsent = absent;

    } catch (Throwable differs) {
      // The hook is never due.
    }
  }

  /**
   * Returns whether the JDK's pollers run and the hook has not been tried. Starting them sooner
   * would add 0.3 s to the exit of a JVM that uses no sockets. Runtime code may call this.
   */
  public static boolean isDue() {
    MethodHandle absent = pollersAbsent;
    try {
      return !tried && absent != null && JdkHooks.enabled() && !(boolean) absent.invokeExact();
    } catch (Throwable t) {
      throw Lookups.unchecked(t);
    }
  }

  /** Returns whether the hook is in place and has passed its self-test. */
  public static boolean isInstalled() {
    return installed;
  }

  /**
   * Installs the hook, unless that has been tried. On a JDK that differs it changes nothing. The
   * caller must be a platform thread.
   */
  public static synchronized void install() {
    if (tried || !JdkHooks.enabled()) {
      return;
    }
    tried = true;
    try {

      installed = wrapAndTest();
    } catch (Throwable differs) {
      return; // Sockets wait the JDK's way, and the statistics say so.
    }
    // Those who already wait try again, and so come to the hook. The JDK expects spurious wake-ups.
    for (Map<Integer, Thread> table : TABLES) {
      table.values().forEach(LockSupport::unpark);
    }
  }

  private static boolean wrapAndTest() throws Throwable {
    Class<?> poller = Lookups.type(POLLER);
    Class<?> group = Lookups.type(POLLER + "$Pollers");
    Object pollers = Lookups.in(POLLER).staticValue("POLLERS", group);
    Lookups members = Lookups.in(group.getName());
    Object[] readers = (Object[]) members.field("readPollers", poller.arrayType()).get(pollers);
    Object[] writers = (Object[]) members.field("writePollers", poller.arrayType()).get(pollers);
    Object master = members.field("masterPoller", poller).get(pollers);
    synchronized (pollers) { // Another copy of gmp may be doing the same.
      PollerWrapper wrapper = new PollerWrapper();
      Object[] oldReaders = readers.clone();
      Object[] oldWriters = writers.clone();
      boolean passed = false;
      try {
        wrapEach(readers, READ, wrapper);
        wrapEach(writers, WRITE, wrapper);
        passed = SocketSelfTest.passes();
      } finally {
        if (!passed) {
          System.arraycopy(oldReaders, 0, readers, 0, readers.length);
          System.arraycopy(oldWriters, 0, writers, 0, writers.length);
        }
      }
      if (passed && master != null) { // Selector.select waits through this one.
        members.setFinal(pollers, "masterPoller", wrap(master, READ, wrapper));
      }
      return passed;
    }
  }

  private static void wrapEach(Object[] pollers, int request, PollerWrapper wrapper)
      throws Throwable {
    for (int i = 0; i < pollers.length; i++) {
      pollers[i] = wrap(pollers[i], request, wrapper);
    }
  }

  private static Object wrap(Object poller, int request, PollerWrapper wrapper) throws Throwable {
    TABLES.add(wrapper.tableOf(poller));
    return wrapper.around(poller, request);
  }
}
