package io.gmp.net;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.UnixOperatingSystemMXBean;
import io.gmp.Scheduler;
import io.gmp.Task;
import io.gmp.testing.Await;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A scheduler for each test, connections that close with it, and shorthands. */
abstract class Fixture {
  static final InetSocketAddress LOOPBACK =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

  /** More than the kernel buffers of both ends hold. */
  static final int FLOOD = 32 << 20;

  enum Kind {
    TCP4,
    TCP6,
    UNIX,
    PIPE
  }

  @TempDir Path directory;
  Scheduler scheduler;
  private final List<AutoCloseable> resources = new ArrayList<>();

  @BeforeEach
  void startScheduler() {
    scheduler = closeLater(Scheduler.builder().maxProcs(2).build());
  }

  @AfterEach
  void closeAll() throws Exception {
    for (AutoCloseable resource : resources.reversed()) {
      resource.close();
    }
  }

  synchronized <T extends AutoCloseable> T closeLater(T resource) {
    resources.add(resource);
    return resource;
  }

  Listener listen(Kind kind) throws IOException {
    if (kind == Kind.TCP6) {
      InetAddress loopback = InetAddress.getAllByName("::1")[0];
      assumeTrue(NetworkInterface.getByInetAddress(loopback) != null, "no IPv6");
      return closeLater(Net.listen(new InetSocketAddress(loopback, 0)));
    }
    return closeLater(
        Net.listen(
            kind == Kind.UNIX ? UnixDomainSocketAddress.of(directory.resolve("s")) : LOOPBACK));
  }

  Net.Pair connect(Kind kind) throws IOException {
    Net.Pair pair;
    if (kind == Kind.PIPE) {
      pair = Net.pipe();
    } else {
      try (Listener listener = listen(kind)) {
        pair = scheduler.async(() -> dial(listener)).await();
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
    }
    closeLater(pair.first());
    closeLater(pair.second());
    return pair;
  }

  static Net.Pair dial(Listener listener) throws IOException {
    return new Net.Pair(Net.dial(listener.localAddress()), listener.accept());
  }

  /** Starts {@code call} as a goroutine, and returns once that has parked. */
  <T> Task<T> parked(Callable<T> call) {
    return parked(scheduler, call);
  }

  static <T> Task<T> parked(Scheduler scheduler, Callable<T> call) {
    var thread = new AtomicReference<Thread>();
    Task<T> task =
        scheduler.async(
            () -> {
              thread.set(Thread.currentThread());
              return call.call();
            });
    Await.until(() -> task.isDone() || (thread.get() != null && isParked(thread.get())));
    assertFalse(task.isDone(), "it did not wait");
    return task;
  }

  static boolean isParked(Thread thread) {
    Thread.State state = thread.getState();
    return state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING;
  }

  static <X extends Throwable> X assertFails(Class<X> type, Future<?> task) {
    Throwable cause = assertThrows(ExecutionException.class, task::get).getCause();
    assertEquals(type, cause.getClass(), cause::toString);
    return type.cast(cause);
  }

  /** Sends {@code text} one way, and checks that it arrives. */
  void assertCarries(Conn from, Conn to, String text) throws Exception {
    Task<Integer> write = scheduler.async(() -> from.write(buffer(text)));
    assertEquals(text, scheduler.call(() -> read(to, text.length())));
    assertEquals(text.length(), write.await());
  }

  static ByteBuffer buffer(String text) {
    return ByteBuffer.wrap(text.getBytes(UTF_8));
  }

  static String read(Conn conn, int length) throws IOException {
    return new String(conn.input().readNBytes(length), UTF_8);
  }

  static long echo(Conn conn) throws IOException {
    try (conn) {
      return conn.input().transferTo(conn.output());
    }
  }

  static Instant soon() {
    return Instant.now().plusMillis(30);
  }

  static long openDescriptors() {
    return system().getOpenFileDescriptorCount();
  }

  static UnixOperatingSystemMXBean system() {
    return (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
  }

  static List<Thread> schedulerThreads() {
    List<Thread> threads =
        Thread.getAllStackTraces().keySet().stream()
            .filter(thread -> thread.getName().matches(".*-(m\\d+|sysmon|starter)"))
            .toList();
    assertFalse(threads.isEmpty());
    return threads;
  }

  /** Waits for 50 ms in which the schedulers use next to no CPU, as never happens if one spins. */
  static void awaitIdleThreads() throws InterruptedException {
    List<Thread> threads = schedulerThreads();
    long before;
    do {
      before = cpuNanos(threads);
      Thread.sleep(50);
    } while (cpuNanos(threads) - before > 1_000_000);
  }

  private static long cpuNanos(List<Thread> threads) {
    return threads.stream()
        .mapToLong(
            thread -> ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.threadId()))
        .sum();
  }
}
