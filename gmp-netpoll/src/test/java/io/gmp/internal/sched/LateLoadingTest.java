package io.gmp.internal.sched;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.Schedulers;
import io.gmp.context.Context;
import io.gmp.internal.monitor.WovenSite;
import io.gmp.net.Conn;
import io.gmp.net.Listener;
import io.gmp.net.Net;
import io.gmp.testing.Await;
import io.gmp.testing.Hogs;
import io.gmp.time.Time;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Once start-up is over, a scheduler's own threads load no class of gmp's. With the heap full its
 * initialiser would fail for good, and reading its file can queue behind a goroutine.
 */
final class LateLoadingTest {
  @Test
  void sysmonTheStarterAndTheMsLoadNothing() throws Exception {
    try (Recording loader = new Recording()) {
      Object workout = loader.loadClass(Workout.class.getName()).getConstructor().newInstance();
      loader.late.clear();
      ((Callable<?>) workout).call();
      assertEquals(Set.of(), loader.late);
    }
  }

  /** Loads a copy of gmp. */
  private static final class Recording extends URLClassLoader {
    final Set<String> late = new ConcurrentSkipListSet<>();

    Recording() throws IOException {
      super(new URL[0], ClassLoader.getPlatformClassLoader());
      for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
        addURL(Path.of(entry).toUri().toURL());
      }
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
      String thread = Thread.currentThread().getName();
      if (thread.matches("late-(sysmon|starter|m\\d+)")) {
        late.add(name + " on " + thread);
      }
      return super.findClass(name);
    }
  }

  /** Takes a scheduler down the paths that a quiet program meets late, or never. */
  public static final class Workout implements Callable<Void> {
    private static final Duration BRIEFLY = Duration.ofMillis(5);
    private static final int MAX_THREADS = 6;

    private final Scheduler scheduler =
        Scheduler.builder().name("late").maxProcs(2).maxThreads(MAX_THREADS).build();

    public Workout() throws InterruptedException {
      scheduler.spawn(() -> {}).join();
      Await.until(() -> isAsleep("late-sysmon") && threadsNamed("late-start-up").count() == 0);
    }

    private static boolean isAsleep(String name) {
      return threadsNamed(name).anyMatch(thread -> thread.getState() == Thread.State.TIMED_WAITING);
    }

    private static Stream<Thread> threadsNamed(String name) {
      return Thread.getAllStackTraces().keySet().stream()
          .filter(thread -> thread.getName().equals(name));
    }

    @Override
    public Void call() throws Exception {
      scheduler.run(Workout::fireTimers);
      scheduler.run(Workout::overflowRingsAndStackCaches);
      scheduler.run(Workout::waitForSockets);
      overrunUntilOutOfThreads();
      scheduler.close();
      return null;
    }

    private static void fireTimers() throws InterruptedException {
      Go.sleep(BRIEFLY);
      Time.after(BRIEFLY).receive();
      Context.background().withTimeout(BRIEFLY).done().receive();
      CountDownLatch ran = new CountDownLatch(1);
      Time.afterFunc(BRIEFLY, ran::countDown);
      ran.await();
    }

    private static void overflowRingsAndStackCaches() throws InterruptedException {
      int count = 4 * RunQueue.CAPACITY;
      CountDownLatch all = new CountDownLatch(count);
      List<Goroutine> goroutines =
          Stream.generate(
                  () ->
                      Go.spawn(
                          () -> {
                            all.countDown();
                            all.await();
                          }))
              .limit(count)
              .toList();
      for (Goroutine goroutine : goroutines) {
        goroutine.join();
      }
    }

    private static void waitForSockets() throws Exception {
      var loopback = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
      try (Listener listener = Net.listen(loopback);
          Conn client = Net.dial(listener.localAddress());
          Conn server = listener.accept()) {
        Goroutine reader = Go.spawn(() -> server.input().read());
        Await.parked(reader);
        client.output().write(1);
        reader.join();
      }
    }

    private void overrunUntilOutOfThreads() {
      var unused = WovenSite.get(); // As woven code does.
      ThreadStarter threads = Schedulers.engine(scheduler).threads;
      try (Hogs hogs = new Hogs()) {
        for (int i = 0; i < 2 * MAX_THREADS; i++) {
          scheduler.spawn(hogs::spin);
        }
        Await.until(() -> threads.count() == MAX_THREADS && threads.isStarved());
      }
      Await.until(() -> scheduler.numGoroutine() == 0);
    }
  }
}
