package io.gmp.bench.lane;

import io.gmp.bench.harness.Work;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import workloads.Xorshift;

/** One connection to a {@link ComputeServer}, used by platform threads for one group's work. */
final class Client {
  /** A server that says nothing for this long has starved the connection. */
  private static final int STARVED_MILLIS = 3_000;

  private final int group;
  private final DataInputStream in;
  private final DataOutputStream out;

  /**
   * What became of a load's requests.
   *
   * @param latencies of those that were served, sorted, in nanoseconds from their sending
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Outcome(long[] latencies, Duration duration) {
    double p99Millis() {
      return latencies[latencies.length * 99 / 100] / 1e6;
    }

    /** Returns how many requests a second were served within {@code patience}. */
    double goodput(Duration patience) {
      long served = Arrays.stream(latencies).filter(nanos -> nanos <= patience.toNanos()).count();
      return served * 1e9 / duration.toNanos();
    }
  }

  Client(int port, int group) throws IOException {
    this.group = group;
    var socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setTcpNoDelay(true);
    socket.setSoTimeout(STARVED_MILLIS);
    in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
  }

  /** Sends requests at random moments, whether or not the earlier ones have been answered. */
  Future<Outcome> load(double perSecond, int steps, Duration duration) {
    int count = (int) (perSecond * duration.toNanos() / 1e9);
    long expected = new Xorshift().applyAsLong(steps);
    long start = System.nanoTime();
    long[] offsets =
        new SplittableRandom(group).longs(count, 0, duration.toNanos()).sorted().toArray();
    Thread.ofPlatform().start(ComputeServer.unchecked(() -> sendAll(start, offsets, steps)));
    return inThread(() -> receiveAll(count, expected, start));
  }

  private void sendAll(long start, long[] offsets, int steps) throws IOException {
    for (long offset : offsets) {
      while (System.nanoTime() - start < offset) {
        out.flush();
        LockSupport.parkNanos(start + offset - System.nanoTime());
      }
      write(ComputeServer.COMPUTE, steps, System.nanoTime());
    }
    out.flush();
  }

  private Outcome receiveAll(int count, long expected, long start) throws IOException {
    long[] latencies = new long[count];
    int served = 0;
    for (int i = 0; i < count; i++) {
      long sentAt = in.readLong();
      long result = in.readLong();
      if (result != ComputeServer.REFUSED) {
        Work.check(expected, result);
        latencies[served++] = System.nanoTime() - sentAt;
      }
    }
    Duration duration = Duration.ofNanos(System.nanoTime() - start);
    return new Outcome(Arrays.stream(latencies, 0, served).sorted().toArray(), duration);
  }

  void startJobs(int series, int steps) throws IOException {
    write(ComputeServer.START_JOBS, steps, series);
    out.flush();
  }

  long jobsDone() throws IOException {
    write(ComputeServer.COUNT_JOBS, 0, 0);
    out.flush();
    Work.check(0, in.readLong());
    return in.readLong();
  }

  private void write(int operation, int steps, long tag) throws IOException {
    out.writeInt(operation);
    out.writeInt(group);
    out.writeInt(steps);
    out.writeLong(tag);
  }

  static <T> Future<T> inThread(Callable<T> callable) {
    var task = new FutureTask<>(callable);
    Thread.ofPlatform().start(task);
    return task;
  }
}
