package io.gmp.net;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.ThreadMXBean;
import io.gmp.Scheduler;
import io.gmp.context.Context;
import io.gmp.sync.ErrGroup;
import io.gmp.testing.Await;
import io.gmp.testing.ChildProgram;
import io.gmp.testing.Garbage;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.management.JMException;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What connections cost in threads, descriptors and heap. */
class FootprintTest extends Fixture {
  private static final int CONNECTIONS = 10_000;
  private static final int MESSAGE_BYTES = 64;

  @Test
  void tenThousandConnectionsComeAndGo() throws Exception {
    assumeTrue(system().getMaxFileDescriptorCount() > CONNECTIONS + 500, "ulimit -n is too low");
    Net.Pair first = connect(Kind.TCP4); // What the JDK sets up once is not counted.
    assertCarries(first.first(), first.second(), "warm");
    var unused = ManagementFactory.getPlatformMBeanServer();
    long descriptorsBefore = openDescriptors();
    long heapBefore = liveHeap();

    // The JVM holds a thread, and so its scheduler, for a moment after a join has seen it end.
    Garbage.awaitCollected(serveACrowd(heapBefore));

    assertTrue(openDescriptors() <= descriptorsBefore);
    long kept = liveHeap() - heapBefore;
    assertTrue(kept < CONNECTIONS * 64, kept + " bytes were not given back");
  }

  private static WeakReference<Scheduler> serveACrowd(long heapBefore) throws Exception {
    // With no time slice, no thread is added for a goroutine that a busy machine holds up.
    try (Scheduler server = Scheduler.builder().maxProcs(2).timeSlice(Duration.ZERO).build();
        Listener listener = Net.listen(LOOPBACK);
        ChildProgram clients = startClients(listener)) {
      List<WeakReference<Conn>> conns = server.call(() -> acceptAll(listener, server));
      clients.awaitOutput("idle");
      // The size of frames is up to the JIT. Compiled, they fit in the rest of 3 KB.
      long each = (liveHeap() - heapBefore - bytesInFrames()) / CONNECTIONS;
      assertTrue(each < 2 * 1024, each + " bytes for each idle connection and its goroutine");
      assertTrue(schedulerThreads().size() < 20, schedulerThreads()::toString);
      long descriptorsAtPeak = openDescriptors();

      clients.type("go on");
      assertEquals(ChildProgram.Result.success("idle done"), clients.finish());
      Await.until(() -> openDescriptors() <= descriptorsAtPeak - CONNECTIONS);
      Await.until(() -> liveHeap() > 0 && conns.stream().allMatch(conn -> conn.refersTo(null)));
      return new WeakReference<>(server);
    }
  }

  private static ChildProgram startClients(Listener listener) throws IOException {
    int port = ((InetSocketAddress) listener.localAddress()).getPort();
    return new ChildProgram(Clients.class, Map.of(), "-Dport=" + port);
  }

  private static List<WeakReference<Conn>> acceptAll(Listener listener, Scheduler server)
      throws IOException {
    var conns = new ArrayList<WeakReference<Conn>>();
    while (conns.size() < CONNECTIONS) {
      Conn conn = listener.accept();
      conns.add(new WeakReference<>(conn));
      server.spawn(() -> echoInSmallSteps(conn));
    }
    return conns;
  }

  private static void echoInSmallSteps(Conn conn) throws IOException {
    try (conn) {
      var buffer = ByteBuffer.allocate(MESSAGE_BYTES);
      while (conn.read(buffer.clear()) > 0) {
        conn.write(buffer.flip());
      }
    }
  }

  /** The other ends, in a process with descriptors of its own. */
  static final class Clients {
    public static void main(String[] args) throws Exception {
      var server = new InetSocketAddress(LOOPBACK.getAddress(), Integer.getInteger("port"));
      var conns = new ArrayList<Conn>();
      while (conns.size() < CONNECTIONS) {
        conns.add(Net.dial(server));
      }
      var random = new Random(1);
      exchangeOnAll(conns, random);
      System.out.println("idle");
      var unused = System.in.read();
      exchangeOnAll(conns, random);
      for (Conn conn : conns) {
        conn.close();
      }
      System.out.println("done");
    }

    private static void exchangeOnAll(List<Conn> conns, Random random) throws Exception {
      try (ErrGroup group = ErrGroup.of(Context.background())) {
        for (Conn conn : conns) {
          byte[] message = new byte[1 + random.nextInt(2 * MESSAGE_BYTES)];
          random.nextBytes(message);
          group.spawn(
              () -> {
                conn.output().write(message);
                assertArrayEquals(message, conn.input().readNBytes(message.length));
              });
        }
        group.await();
      }
    }
  }

  private static long liveHeap() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  private static long bytesInFrames() throws JMException {
    Object histogram =
        ManagementFactory.getPlatformMBeanServer()
            .invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"),
                "gcClassHistogram",
                new Object[] {new String[0]},
                new String[] {String[].class.getName()});
    Matcher row = Pattern.compile("(\\d+) +jdk.internal.vm.StackChunk ").matcher("" + histogram);
    assertTrue(row.find());
    return Long.parseLong(row.group(1));
  }

  @ParameterizedTest
  @EnumSource(names = {"TCP4", "PIPE"})
  void aSteadyExchangeAllocatesNothing(Kind kind) throws Exception {
    Net.Pair pair = connect(kind);
    Conn conn = pair.first();
    conn.readDeadline(Instant.now().plusSeconds(3600));
    scheduler.spawn(() -> echoInSmallSteps(pair.second()));
    int exchanges = 5_000;
    byte[] message = new byte[MESSAGE_BYTES];
    // Linking, and a stack that grows or is compiled, allocate once. Any object takes 16 bytes.
    long limit = exchanges * 8L;
    long least = Long.MAX_VALUE;
    for (int round = 0; round < 5 && least >= limit; round++) {
      long before = allocatedBySchedulers();
      scheduler.run(
          () -> {
            for (int i = 0; i < exchanges; i++) {
              conn.output().write(message);
              assertEquals(MESSAGE_BYTES, conn.input().readNBytes(message, 0, MESSAGE_BYTES));
            }
          });
      least = Math.min(least, allocatedBySchedulers() - before);
    }
    pair.first().closeWrite();
    assertEquals(-1, conn.input().read());
    assertTrue(least < limit, least + " bytes in " + exchanges + " exchanges");
  }

  private static long allocatedBySchedulers() {
    ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
    return schedulerThreads().stream()
        .mapToLong(thread -> threads.getThreadAllocatedBytes(thread.threadId()))
        .sum();
  }
}
