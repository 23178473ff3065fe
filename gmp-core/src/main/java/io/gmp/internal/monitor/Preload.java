package io.gmp.internal.monitor;

import io.gmp.internal.Launcher;
import io.gmp.internal.concurrent.Fields;
import io.gmp.internal.jdk.Headroom;
import io.gmp.internal.jdk.Log;
import io.gmp.internal.jdk.MonitorPinning;
import io.gmp.internal.jdk.OsThread;
import io.gmp.internal.jdk.SocketHook;
import io.gmp.internal.jdk.StackSize;
import io.gmp.internal.poll.JdkSocketPoller;
import io.gmp.internal.sched.Engine;
import io.gmp.internal.sched.Extras;
import io.gmp.internal.sched.G;
import io.gmp.internal.sched.Lanes;
import io.gmp.internal.sched.M;
import io.gmp.internal.sched.RunQueue;
import io.gmp.internal.sched.SafePoint;
import io.gmp.internal.sched.Simulator;
import io.gmp.internal.sched.Stack;
import io.gmp.internal.sched.ThreadLock;
import io.gmp.internal.wait.Join;
import io.gmp.internal.wait.Park;
import io.gmp.internal.wait.Waiter;
import java.lang.invoke.MethodHandles;
import java.util.Queue;
import java.util.concurrent.ThreadLocalRandom;
import org.jctools.queues.atomic.MpmcAtomicArrayQueue;

/** One-time work that must not be done by a goroutine, or by a thread that holds a runtime lock. */
final class Preload implements Runnable {

  private boolean loaded;

  /** A class initialiser can block, and can fail for good on a nearly full stack. */
  static void initializeClasses() {
    initialize(
        Extras.class,
        G.class,
        G.Phase.class,
        Headroom.class,
        Join.class,
        Lanes.class,
        M.class,
        M.Loss.class,
        MonitorPinning.class,
        Park.class,
        SafePoint.class,
        Simulator.class,
        Stack.class,
        Stack.Requeue.class,
        StackSize.class,
        ThreadLocalRandom.class,
        ThreadLock.class,
        Waiter.class,
        WovenSite.class);
    Engine.initializeClasses();
  }

  private static void initialize(Class<?>... classes) {
    Fields.initialize(MethodHandles.lookup(), classes);
  }

  /**
   * Has its own thread, so that the first goroutine does not wait for it. Sysmon runs it again if
   * the JDK's pollers start later.
   */
  @Override
  public void run() {
    if (!loaded) {
      OsThread.preload();
      loadRarePaths();
      SocketHook.prepare();
      loaded = true;
    }
    if (SocketHook.isDue()) {
      SocketHook.install();
    }
    if (SocketHook.isInstalled()) {
      JdkSocketPoller.initializeClasses();
    }
  }

  /**
   * Loads what sysmon, the starter or an M would first need much later. By then the heap may be
   * full, and reading a class file takes monitors where a goroutine may be first in line.
   */
  private static void loadRarePaths() {
    RunQueue.preload();
    Waiter.preload();
    initialize(Launcher.class, BlockProbe.class, Log.class);
    Queue<Object> spareStacks = new MpmcAtomicArrayQueue<>(2);
    spareStacks.offer(spareStacks.size());
    spareStacks.poll();
    MsWithoutP.preload();
  }
}
