package io.gmp.bench.workloads;

import static io.gmp.bench.harness.Work.check;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.gmp.Go;
import io.gmp.bench.harness.GoPeer;
import io.gmp.bench.harness.Trial;
import io.gmp.context.Context;
import io.gmp.context.DeadlineExceededException;
import io.gmp.sync.ErrGroup;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A service that answers each request by calling ten backends at once, and replies at its deadline
 * with whatever has arrived. A call takes a millisecond, but one in 500 hangs until it is
 * cancelled.
 */
public class FanOut extends Workload {
  private static final int CLIENTS = 500;
  private static final int REQUESTS = 50_000;
  private static final int BACKENDS = 10;
  private static final int HANG_EVERY = 500;
  private static final Duration DEADLINE = Duration.ofMillis(50);
  private static final Duration LATENCY = Duration.ofMillis(1);
  private static final Duration HANG = Duration.ofHours(1);

  private interface Service {
    /** Returns each backend's answer, or zero where there was none in time. */
    int[] handle(int request) throws InterruptedException;
  }

  private final AtomicInteger nextRequest = new AtomicInteger();
  private final AtomicInteger lateCalls = new AtomicInteger();
  private final long[] replyNanos = new long[REQUESTS];

  /** Holds the reply times, if the runs are Go's. */
  private @Nullable GoPeer go;

  public FanOut() {
    super("request", REQUESTS);
  }

  @Override
  void runOnGmp() throws InterruptedException {
    reset();
    try (var clients = ErrGroup.of(Context.background())) {
      for (int i = 0; i < CLIENTS; i++) {
        clients.spawn(() -> sendRequests(FanOut::handleOnGmp));
      }
      clients.await();
    }
  }

  private static int[] handleOnGmp(int request) throws InterruptedException {
    int[] answers = new int[BACKENDS];
    try (var context = Context.background().withTimeout(DEADLINE);
        var calls = ErrGroup.of(context)) {
      for (int i = 0; i < BACKENDS; i++) {
        int backend = i;
        int call = request * BACKENDS + i;
        calls.spawn(
            () -> {
              Go.sleep(latency(call));
              answers[backend] = answer(call);
            });
      }
      calls.await();
      return answers;
    } catch (DeadlineExceededException _) {
      return answers;
    }
  }

  @Override
  void runOn(ExecutorService executor) throws InterruptedException, ExecutionException {
    reset();
    Callable<Boolean> client = () -> sendRequests(request -> handleOn(executor, request));
    for (Future<Boolean> result : executor.invokeAll(Collections.nCopies(CLIENTS, client))) {
      result.get();
    }
  }

  private static int[] handleOn(ExecutorService executor, int request) throws InterruptedException {
    List<Callable<Integer>> calls = new ArrayList<>(BACKENDS);
    for (int i = 0; i < BACKENDS; i++) {
      int call = request * BACKENDS + i;
      calls.add(
          () -> {
            Thread.sleep(latency(call));
            return answer(call);
          });
    }
    List<Future<Integer>> results = executor.invokeAll(calls, DEADLINE.toNanos(), NANOSECONDS);
    int[] answers = new int[BACKENDS];
    for (int i = 0; i < BACKENDS; i++) {
      answers[i] = results.get(i).state() == Future.State.SUCCESS ? results.get(i).resultNow() : 0;
    }
    return answers;
  }

  @Override
  void runOnGo(GoPeer go) throws IOException {
    lateCalls.set((int) go.call("workloads", "fanOut", CLIENTS, REQUESTS));
    this.go = go;
  }

  private void reset() {
    nextRequest.set(0);
    lateCalls.set(0);
  }

  private boolean sendRequests(Service service) throws InterruptedException {
    for (int request = nextRequest.getAndIncrement();
        request < REQUESTS;
        request = nextRequest.getAndIncrement()) {
      long began = System.nanoTime();
      int[] answers = service.handle(request);
      replyNanos[request] = System.nanoTime() - began;
      for (int i = 0; i < BACKENDS; i++) {
        verify(request * BACKENDS + i, answers[i]);
      }
    }
    return true;
  }

  private void verify(int call, int answer) {
    if (hangs(call)) {
      check(0, answer);
    } else if (answer == 0) {
      lateCalls.incrementAndGet();
    } else {
      check(answer(call), answer);
    }
  }

  private static boolean hangs(int call) {
    return call % HANG_EVERY == 0;
  }

  private static Duration latency(int call) {
    return hangs(call) ? HANG : LATENCY;
  }

  private static int answer(int call) {
    return call * 31 + 1;
  }

  @Override
  void report(Trial trial) throws IOException {
    trial.cost("p99 reply", "ms", (double) replyP99(false) / 1e6);
    trial.cost("p99 past deadline", "ms", (double) (replyP99(true) - DEADLINE.toNanos()) / 1e6);
    trial.note("late", "calls", lateCalls.get());
  }

  /** Over the requests that had a call hang, or over the others. */
  private long replyP99(boolean hung) throws IOException {
    if (go != null) {
      return go.call("workloads", "replyP99", hung ? 1 : 0);
    }
    long[] sorted =
        IntStream.range(0, REQUESTS)
            .filter(request -> hangs(request * BACKENDS) == hung)
            .mapToLong(request -> replyNanos[request])
            .sorted()
            .toArray();
    return sorted[sorted.length * 99 / 100];
  }
}
