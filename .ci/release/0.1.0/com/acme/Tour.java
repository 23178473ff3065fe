package com.acme;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Parallel;
import io.gmp.Scheduler;
import io.gmp.Task;
import io.gmp.chan.Chan;
import io.gmp.chan.Received;
import io.gmp.chan.Select;
import io.gmp.chan.Sent;
import io.gmp.context.Context;
import io.gmp.diag.Diagnostics;
import io.gmp.net.Net;
import io.gmp.sim.Simulation;
import io.gmp.sync.ErrGroup;
import io.gmp.sync.Mutex;
import io.gmp.sync.Once;
import io.gmp.sync.SingleFlight;
import io.gmp.sync.WaitGroup;
import io.gmp.time.Time;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Uses each exported package. Each method that takes code gets it in several shapes, which a new
 * overload could make ambiguous, and each switch is exhaustive, which a new case would undo.
 */
public final class Tour {
  private final AtomicInteger count = new AtomicInteger();

  /** Its {@code read} is overloaded, so a reference to it says nothing about its result. */
  private final InputStream in = new ByteArrayInputStream(new byte[0]);

  public static void main(String[] args) throws Exception {
    Go.scheduler()
        .run(
            () -> {
              new Tour().goroutines();
              new Tour().ownScheduler();
              new Tour().contexts();
              new Tour().sync();
              channels();
              sockets();
            });
    Simulation.run(Simulation::settle);
    Simulation.run(7, () -> expect(7L, Simulation.seed()));
    Simulation.explore(2, () -> Go.sleep(Duration.ofDays(1)));
    System.out.println("ok");
  }

  private void goroutines() throws Exception {
    Runnable runnable = count::incrementAndGet;
    Go.spawn(runnable).join();
    Go.spawn(count::incrementAndGet).join();
    Go.spawn(() -> count.incrementAndGet()).join();
    Go.spawn(in::read).join();
    Go.spawn("named", in::read).join();
    expect(3, count.get());

    Task<Integer> task = Go.async(in::read);
    expect(-1, Go.async(task::await).await());
    expect(-1, Go.blocking(in::read));
    expect(-1, Go.blocking(() -> in.read()));
    expect(4, Go.blocking(count::incrementAndGet));

    Parallel.invoke(in::read, () -> count.incrementAndGet());
    Parallel.forEach(0, 3, count::addAndGet);
    Parallel.forEach(0, 3, i -> count.addAndGet(i));
    expect(11, count.get());
    expect(List.of("1"), Parallel.map(List.of(1), String::valueOf));
    expect(List.of(2), Parallel.map(List.of(1), 2, i -> i + 1));
  }

  private void ownScheduler() throws Exception {
    Chan<String> panics = Chan.buffered(1);
    var builder =
        Scheduler.builder()
            .name("own")
            .maxProcs(3)
            .propagate(body -> body)
            .onPanic((goroutine, failure) -> panics.trySend(failure.getMessage()));
    try (var scheduler = builder.build();
        var executor = scheduler.newExecutor()) {
      scheduler.spawn(in::read).join();
      scheduler.spawn("named", () -> count.incrementAndGet()).join();
      scheduler.run(in::read);
      expect(-1, scheduler.call(in::read));
      Task<Integer> task = scheduler.async(in::read);
      expect(-1, executor.submit(task::await).get());
      Goroutine failing =
          scheduler.spawn(
              () -> {
                throw new IllegalStateException("planned");
              });
      expect("planned", panics.receive());
      failing.join();
      expect(
          true,
          switch (failing.state()) {
            case IDLE, RUNNABLE, RUNNING, SYSCALL, WAITING -> false;
            case DEAD -> true;
          });
      expect(3, Diagnostics.of(scheduler).stats().maxProcs());
    }
  }

  private void contexts() throws Exception {
    Context.Key<String> user = Context.Key.of("user");
    Chan<String> calls = Chan.unbuffered();
    try (var context = Context.background().withValue(user, "ada").withCancel()) {
      expect("ada", context.value(user));
      expect(-1, context.call(in::read));
      expect(-1, context.call(() -> in.read()));
      context.run(in::read);
      context.run(() -> count.incrementAndGet());
      context.afterFunc(in::read);
      context.afterFunc(() -> calls.send("cancelled"));
    }
    expect("cancelled", calls.receive());
    Time.afterFunc(Duration.ZERO, in::read);
    Time.afterFunc(Duration.ZERO, () -> calls.send("fired"));
    expect("fired", calls.receive());
  }

  private void sync() throws Exception {
    var once = new Once();
    Runnable runnable = count::incrementAndGet;
    Body body = count::incrementAndGet;
    once.run(count::incrementAndGet);
    once.run(() -> count.incrementAndGet());
    once.run(System.out::println);
    once.run(runnable);
    once.run(body);
    expect(2, Once.value(count::incrementAndGet).get());
    expect(-1, new SingleFlight<String, Integer>().call("key", in::read));

    var mutex = new Mutex();
    var waiting = new WaitGroup();
    mutex.lock();
    waiting.spawn(mutex::unlock);
    waiting.spawn(in::read);
    waiting.await();
    expect(true, mutex.tryLock());
    try (var group = ErrGroup.of(Context.background())) {
      group.spawn(in::read);
      group.trySpawn(() -> count.incrementAndGet());
      group.await();
    }
    expect(3, count.get());
  }

  private static void channels() throws InterruptedException {
    Chan<String> chan = Chan.buffered(1);
    Sent sent = chan.trySend("one");
    expect(
        true,
        switch (sent) {
          case OK -> true;
          case FULL, CLOSED -> false;
        });
    expect(
        "one",
        switch (chan.tryReceive()) {
          case Received.Value<String>(String value) -> value;
          case Received.Empty<String>() -> "empty";
          case Received.Closed<String>() -> "closed";
        });
    var select = new Select();
    select.send(chan).set("two");
    expect(
        "sent",
        switch (select.await()) {
          case Select.SendCase<?> send -> "sent";
          case Select.ReceiveCase<?> receive -> "received";
        });
    expect("two", Go.async(chan::receive).await());
  }

  private static void sockets() throws Exception {
    try (var listener = Net.listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        var client = Net.dial(listener.localAddress());
        var server = Go.async(listener::accept).await()) {
      client.readDeadline(null);
      client.output().write(7);
      expect(7, Go.async(server.input()::read).await());
    }
  }

  private static void expect(Object expected, Object actual) {
    if (!Objects.equals(expected, actual)) {
      throw new AssertionError("expected " + expected + ", but got " + actual);
    }
  }
}
