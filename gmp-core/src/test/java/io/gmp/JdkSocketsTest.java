package io.gmp;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.diag.Diagnostics;
import io.gmp.internal.jdk.SocketHook;
import io.gmp.internal.sched.G;
import io.gmp.internal.sched.Netpoll;
import io.gmp.testing.Await;
import io.gmp.testing.ChildProgram;
import io.gmp.testing.Hogs;
import java.io.File;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.StandardProtocolFamily;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.Channels;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Goroutines wait on the JDK's sockets in their scheduler's own poll. */
@EnabledOnOs(OS.LINUX)
@EnabledForJreRange(min = JRE.JAVA_25)
final class JdkSocketsTest {
  private static final InetSocketAddress LOOPBACK =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

  @AutoClose private final Scheduler scheduler = Scheduler.builder().maxProcs(2).build();

  @BeforeEach
  void awaitHook() {
    hooked(scheduler);
  }

  private static Scheduler hooked(Scheduler scheduler) {
    Await.until(() -> Diagnostics.of(scheduler).stats().hooksJdkSockets());
    return scheduler;
  }

  /** The two ends of a TCP connection. */
  private record Pair(Socket near, Socket far) implements AutoCloseable {
    static Pair open() throws IOException {
      try (ServerSocket listener = new ServerSocket(0, 1, LOOPBACK.getAddress())) {
        Socket near = new Socket(LOOPBACK.getAddress(), listener.getLocalPort());
        return new Pair(near, listener.accept());
      }
    }

    int read() throws IOException {
      return near.getInputStream().read();
    }

    void send(int value) throws IOException {
      far.getOutputStream().write(value);
    }

    @Override
    public void close() throws IOException {
      near.close();
      far.close();
    }
  }

  /** Starts {@code call}, and returns once it is parked in the scheduler's own poll. */
  private <T> Task<T> waiting(Callable<T> call) {
    Await.until(() -> scheduler.numGoroutine() == 0);
    Netpoll netpoll = Schedulers.engine(scheduler).netpoll();
    netpoll.forgetPastWaiters();
    assertFalse(netpoll.hasWaiters());
    Task<T> task = scheduler.async(call);
    Await.until(() -> task.isDone() || (netpoll.hasWaiters() && isParked(task)));
    assertFalse(task.isDone(), "it did not have to wait");
    return task;
  }

  private static boolean isParked(Task<?> task) {
    return ((G) task).phase() == G.Phase.WAITING;
  }

  @Test
  void javaNetAcceptsReadsAndWrites() throws Exception {
    try (ServerSocket listener = new ServerSocket(0, 1, LOOPBACK.getAddress())) {
      Task<Socket> accepted = waiting(listener::accept);
      try (Socket client = new Socket(LOOPBACK.getAddress(), listener.getLocalPort());
          Socket server = accepted.await()) {
        Task<Integer> read = waiting(() -> server.getInputStream().read());
        client.getOutputStream().write(7);
        assertEquals(7, read.await());

        byte[] large = new byte[32 << 20];
        Task<Boolean> written =
            waiting(
                () -> {
                  server.getOutputStream().write(large);
                  return true;
                });
        client.getInputStream().skipNBytes(large.length);
        assertTrue(written.await());
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"tcp", "unix"})
  void channelsAcceptReadAndWrite(String kind, @TempDir Path directory) throws Exception {
    boolean unix = kind.equals("unix");
    try (ServerSocketChannel listener =
        ServerSocketChannel.open(
            unix ? StandardProtocolFamily.UNIX : StandardProtocolFamily.INET)) {
      listener.bind(unix ? UnixDomainSocketAddress.of(directory.resolve("s")) : LOOPBACK);
      Task<SocketChannel> accepted = waiting(listener::accept);
      try (SocketChannel client = SocketChannel.open(listener.getLocalAddress());
          SocketChannel server = accepted.await()) {
        Task<Integer> read = waiting(() -> server.read(ByteBuffer.allocate(8)));
        client.write(ByteBuffer.allocate(3));
        assertEquals(3, read.await());

        ByteBuffer large = ByteBuffer.allocateDirect(32 << 20);
        Task<Integer> written =
            waiting(
                () -> {
                  while (large.hasRemaining()) {
                    server.write(large);
                  }
                  return large.position();
                });
        Channels.newInputStream(client).skipNBytes(large.capacity());
        assertEquals(large.capacity(), written.await());
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aConnectWaitsForRoomInTheBacklog(boolean channel) throws Exception {
    try (ServerSocket listener = new ServerSocket(0, 1, LOOPBACK.getAddress());
        Socket first = new Socket();
        Socket second = new Socket();
        Socket third = channel ? SocketChannel.open().socket() : new Socket()) {
      first.connect(listener.getLocalSocketAddress());
      second.connect(listener.getLocalSocketAddress());
      Task<Boolean> connected =
          waiting(
              () -> {
                third.connect(listener.getLocalSocketAddress());
                return third.isConnected();
              });
      listener.accept().close();
      assertTrue(connected.await());
    }
  }

  @Test
  void aDatagramAndASelectorWakeTheirWaiters() throws Exception {
    try (DatagramChannel socket = DatagramChannel.open().bind(LOOPBACK);
        DatagramChannel sender = DatagramChannel.open().bind(LOOPBACK);
        Selector selector = Selector.open()) {
      Task<SocketAddress> received = waiting(() -> socket.receive(ByteBuffer.allocate(1)));
      sender.send(ByteBuffer.allocate(1), socket.getLocalAddress());
      assertEquals(sender.getLocalAddress(), received.await());

      socket.configureBlocking(false).register(selector, SelectionKey.OP_READ);
      Task<Integer> woken = waiting(selector::select);
      selector.wakeup();
      assertEquals(0, woken.await());
      Task<Integer> selected = waiting(selector::select);
      sender.send(ByteBuffer.allocate(1), socket.getLocalAddress());
      assertEquals(1, selected.await());
    }
  }

  @Test
  void aDatagramSocketTimesOutAndThenReceives() throws Exception {
    try (DatagramSocket socket = new DatagramSocket(LOOPBACK)) {
      DatagramPacket packet = new DatagramPacket(new byte[8], 8);
      socket.setSoTimeout(5);
      scheduler.run(() -> assertThrows(SocketTimeoutException.class, () -> socket.receive(packet)));
      socket.setSoTimeout(0);
      Task<Integer> length =
          waiting(
              () -> {
                socket.receive(packet);
                return packet.getLength();
              });
      socket.send(new DatagramPacket(new byte[3], 3, socket.getLocalSocketAddress()));
      assertEquals(3, length.await());
    }
  }

  @Test
  void aCloseAndAnInterruptEndAChannelsWait() throws Exception {
    try (ServerSocketChannel listener = ServerSocketChannel.open().bind(LOOPBACK);
        DatagramChannel socket = DatagramChannel.open().bind(LOOPBACK)) {
      Task<?> ended =
          waiting(() -> assertThrows(AsynchronousCloseException.class, listener::accept));
      listener.socket().close();
      ended.await();

      ByteBuffer buffer = ByteBuffer.allocate(1);
      ended =
          waiting(
              () -> assertThrows(ClosedByInterruptException.class, () -> socket.receive(buffer)));
      ((G) ended).cancel();
      ended.await();
    }
  }

  @Test
  void aReadAndAWriteOfOneSocketWaitSideBySide() throws Exception {
    try (Pair pair = Pair.open()) {
      Task<Integer> read = waiting(pair::read);
      byte[] large = new byte[32 << 20];
      Goroutine writer = scheduler.spawn(() -> pair.near.getOutputStream().write(large));
      Await.parked(writer);
      pair.send(7);
      assertEquals(7, read.await());
      pair.far.getInputStream().skipNBytes(large.length);
      writer.join();
    }
  }

  @Test
  void aTimeoutACloseAndAnInterruptEndAWait() throws Exception {
    try (Pair timed = Pair.open();
        Pair closed = Pair.open();
        Pair interrupted = Pair.open()) {
      timed.near.setSoTimeout(5);
      scheduler.run(() -> assertThrows(SocketTimeoutException.class, timed::read));
      timed.near.setSoTimeout(0);
      Task<Integer> later = waiting(timed::read);
      timed.send(7);
      assertEquals(7, later.await());

      Task<?> ended = waiting(() -> assertThrows(SocketException.class, closed::read));
      closed.near.close();
      ended.await();

      ended = waiting(() -> assertThrows(SocketException.class, interrupted::read));
      ((G) ended).cancel();
      ended.await();
    }
  }

  @Test
  void aReusedDescriptorNumberIsWatchedAnew() throws Exception {
    for (int round = 0; round < 20; round++) {
      try (Pair pair = Pair.open()) {
        pair.near.setSoTimeout(1); // Leaves the descriptor armed.
        scheduler.run(() -> assertThrows(SocketTimeoutException.class, pair::read));
      }
      try (Pair pair = Pair.open()) {
        Task<Integer> read = waiting(pair::read);
        pair.send(round);
        assertEquals(round, read.await());
      }
    }
  }

  @Test
  void oneSocketServesTwoSchedulersAndAVirtualThreadInTurn() throws Exception {
    try (Scheduler other = Scheduler.builder().maxProcs(1).build();
        ExecutorService virtual = Executors.newVirtualThreadPerTaskExecutor();
        Pair pair = Pair.open()) {
      List<ExecutorService> readers =
          List.of(scheduler.newExecutor(), virtual, other.newExecutor());
      for (int i = 0; i < 30; i++) {
        CompletableFuture<Thread> reader = new CompletableFuture<>();
        Future<Integer> read =
            readers
                .get(i % 3)
                .submit(() -> reader.complete(Thread.currentThread()) ? pair.read() : 0);
        Await.until(() -> reader.join().getState() == Thread.State.WAITING);
        pair.send(i);
        assertEquals(i, read.get());
      }
    }
  }

  @Test
  void aSchedulerClosesWithSocketsWaitingAndReleasesItsDescriptors() throws Exception {
    try (Pair pair = Pair.open()) {
      long before = openEpollSets();
      Task<?> read = waiting(() -> assertThrows(SocketException.class, pair::read));
      assertEquals(before + 2, openEpollSets());
      scheduler.close();
      read.await();
      assertEquals(before, openEpollSets());
    }
  }

  private static long openEpollSets() throws IOException {
    try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
      return descriptors.filter(JdkSocketsTest::isEpollSet).count();
    }
  }

  private static boolean isEpollSet(Path descriptor) {
    try {
      return Files.readSymbolicLink(descriptor).toString().contains("eventpoll");
    } catch (IOException closedMeanwhile) {
      return false;
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"yields", "spawns", "safe points", "loops"})
  void busyPsDoNotStallASocket(String work) throws Exception {
    try (Pair pair = Pair.open();
        Hogs hogs = new Hogs()) {
      Task<Integer> sum =
          waiting(
              () -> pair.near.getInputStream().transferTo(pair.near.getOutputStream()) > 0 ? 1 : 0);
      for (int i = 0; i < 4; i++) {
        switch (work) {
          case "yields" -> scheduler.spawn(() -> hogs.repeat(Go::gosched));
          case "spawns" -> scheduler.spawn(() -> hogs.repeat(() -> Go.spawn(() -> {})));
          case "safe points" -> scheduler.spawn(() -> hogs.repeat(() -> {}));
          default -> scheduler.spawn(hogs::spin);
        }
      }
      hogs.awaitStarted(2);
      for (int i = 0; i < 10; i++) {
        pair.send(i);
        assertEquals(i, pair.far.getInputStream().read());
      }
      pair.far.shutdownOutput();
      assertEquals(1, sum.await());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"-Djdk.pollerMode=1", "-Djdk.pollerMode=2"})
  void busyVirtualThreadsDoNotStallAGoroutinesSocket(String mode) throws Exception {
    assertEquals(
        ChildProgram.Result.success("7 true"),
        ChildProgram.run(
            BesideBusyVirtualThreads.class, mode, "-Djdk.virtualThreadScheduler.parallelism=1"));
  }

  /** The default scheduler's first wait starts the JDK's pollers, which then never get to run. */
  static final class BesideBusyVirtualThreads {
    private BesideBusyVirtualThreads() {}

    public static void main(String[] args) throws Exception {
      try (Hogs hogs = new Hogs()) {
        Thread.startVirtualThread(hogs::spin);
        hogs.awaitStarted(1);
        System.out.println(OneRead.read() + " " + OneRead.isHooked(true));
      }
    }
  }

  @Test
  void withTheHooksOffSocketsGoTheJdksWay() throws Exception {
    assertEquals(
        ChildProgram.Result.success("7 false"),
        ChildProgram.run(OneRead.class, "-Dgmp.jdkHooks=false"));
  }

  @Test
  void aJdkWithoutTheExpectedPollerKeepsItsOwn(@TempDir Path patch) throws Exception {
    // A class that the hook needs, and the JDK's pollers do not.
    Path broken = patch.resolve("sun/nio/ch/EventFD.class");
    Files.createDirectories(broken.getParent());
    Files.writeString(broken, "no class");
    assertEquals(
        ChildProgram.Result.success("7 false"),
        ChildProgram.run(OneRead.class, "--patch-module=java.base=" + patch));
  }

  static final class OneRead {
    private OneRead() {}

    public static void main(String[] args) throws Exception {
      int value = read();
      Await.until(() -> !SocketHook.isDue() && !isStartingUp());
      System.out.println(read() == value ? value + " " + isHooked(false) : "differs");
    }

    private static boolean isStartingUp() {
      return Thread.getAllStackTraces().keySet().stream()
          .anyMatch(thread -> thread.getName().equals("gmp-start-up"));
    }

    static boolean isHooked(boolean await) {
      Diagnostics diagnostics = Diagnostics.of(Go.scheduler());
      Await.until(() -> !await || diagnostics.stats().hooksJdkSockets());
      return diagnostics.stats().hooksJdkSockets();
    }

    static int read() throws Exception {
      try (Pair pair = Pair.open()) {
        Task<Integer> read = Go.async(pair::read);
        Await.until(() -> isParked(read));
        pair.send(7);
        return read.await();
      }
    }
  }

  @Test
  void aSecondCopyOfGmpSharesTheHookAndCanBeUnloaded() throws Exception {
    WeakReference<ClassLoader> copy = runInCopy();
    Await.until(
        () -> {
          System.gc();
          return copy.refersTo(null);
        });
    try (Pair pair = Pair.open()) {
      Task<Integer> read = waiting(pair::read);
      pair.send(7);
      assertEquals(7, read.await());
    }
  }

  private static WeakReference<ClassLoader> runInCopy() throws Exception {
    List<URL> path = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      path.add(Path.of(entry).toUri().toURL());
    }
    try (var loader =
        new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      var inCopy = loader.loadClass(InCopy.class.getName()).getConstructor().newInstance();
      assertEquals(7, ((Callable<?>) inCopy).call());
      return new WeakReference<>(loader);
    }
  }

  public static final class InCopy implements Callable<Integer> {
    @Override
    public Integer call() throws Exception {
      try (Scheduler own = hooked(Scheduler.builder().build());
          Pair pair = Pair.open()) {
        Task<Integer> read = own.async(pair::read);
        Await.until(Schedulers.engine(own).netpoll()::hasWaiters);
        pair.send(7);
        return read.await();
      }
    }
  }
}
