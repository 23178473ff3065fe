package io.gmp.demo;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.gmp.Body;
import io.gmp.Go;
import io.gmp.Lane;
import io.gmp.Parallel;
import io.gmp.Scheduler;
import io.gmp.chan.Chan;
import io.gmp.sync.Mutex;
import io.gmp.sync.WeightedSemaphore;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A make-believe shop with something for each part of the debug page: waves of labelled orders, a
 * queue, a contended lock, idle sessions, lanes, a computation that outlasts its slice, and a leak.
 */
final class Shop {
  private static final int SESSIONS = 5_000;
  private static final int PACKERS = 16;
  private static final int LEAKS = 1_000;
  private static final int MAX_OPEN_ORDERS = 2_000;
  private static final int ORDERS_AT_PEAK = 120;
  private static final int BATCHES_IN_A_WAVE = 300;
  private static final List<String> REGIONS = List.of("east", "west");

  private final Chan<Long> parcels = Chan.buffered(16);
  private final Mutex ledger = new Mutex();
  private final WeightedSemaphore openOrders = new WeightedSemaphore(MAX_OPEN_ORDERS);

  /** Starts it on the default scheduler, for good. */
  void open() {
    for (int i = 0; i < SESSIONS; i++) {
      Go.spawn("session-" + i, Shop::browse);
    }
    for (int i = 0; i < PACKERS; i++) {
      Go.spawn("packer-" + i, this::pack);
    }
    Scheduler scheduler = Go.scheduler();
    scheduler.lane("orders").weight(300).build().spawn("till", this::takeOrders);
    Go.spawn("buyer", Shop::askForQuotes);
    Lane reports = scheduler.lane("reports").background().build();
    every(reports, ofMillis(400), "report", () -> compute(ofMillis(30)));
    Lane index = scheduler.lane("index").maxProcs(1).build();
    every(
        index, ofMillis(250), "indexer", () -> Parallel.forEach(0, 40, _ -> compute(micros(400))));
  }

  private static void every(Lane lane, Duration pause, String name, Body job) {
    lane.spawn(
        name,
        () -> {
          while (true) {
            Go.sleep(pause);
            job.execute();
          }
        });
  }

  private static void browse() throws InterruptedException {
    while (true) {
      Go.sleep(ofMillis(ThreadLocalRandom.current().nextInt(60_000)));
    }
  }

  private void takeOrders() throws InterruptedException {
    long next = 0;
    for (long batch = 0; ; batch++) {
      double wave = 0.55 + 0.45 * Math.sin(2 * Math.PI * batch / BATCHES_IN_A_WAVE);
      for (int i = 0; i < wave * ORDERS_AT_PEAK; i++) {
        long order = next++;
        openOrders.acquire(1);
        String region = REGIONS.get((int) (order % REGIONS.size()));
        Go.withLabel("region", region, () -> Go.spawn("order-" + order, () -> fulfil(order)));
      }
      Go.sleep(ofMillis(40));
    }
  }

  private void fulfil(long order) throws InterruptedException {
    compute(micros(150));
    awaitPayment();
    enterInLedger();
    parcels.send(order);
    openOrders.release(1);
  }

  private static void awaitPayment() throws InterruptedException {
    Go.sleep(ofMillis(ThreadLocalRandom.current().nextInt(50, 400)));
  }

  private void enterInLedger() {
    ledger.lock();
    try {
      compute(micros(40));
    } finally {
      ledger.unlock();
    }
  }

  private void pack() throws InterruptedException {
    while (parcels.receive() != null) {
      compute(micros(100));
      Go.sleep(ofMillis(1));
    }
  }

  /** The classic leak: the buyer gives up, and nobody is left to receive the answer. */
  private static void askForQuotes() throws InterruptedException {
    for (int i = 0; i < LEAKS; i++) {
      Chan<String> answer = Chan.unbuffered();
      Go.spawn("quote-" + i, () -> sendQuote(answer));
      var _ = answer.tryReceive(ofMillis(250));
    }
  }

  private static void sendQuote(Chan<String> answer) throws InterruptedException {
    Go.sleep(ofSeconds(1));
    answer.send("too late");
  }

  private static Duration micros(int micros) {
    return Duration.ofNanos(1_000L * micros);
  }

  private static void compute(Duration length) {
    long end = System.nanoTime() + length.toNanos();
    while (end - System.nanoTime() > 0) {
      Thread.onSpinWait();
    }
  }
}
