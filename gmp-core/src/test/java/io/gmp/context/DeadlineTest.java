package io.gmp.context;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Scheduler;
import io.gmp.Task;
import io.gmp.sync.ErrGroup;
import io.gmp.testing.Await;
import io.gmp.testing.ChildProgram;
import io.gmp.time.Ticker;
import io.gmp.time.Time;
import java.nio.channels.spi.AbstractInterruptibleChannel;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** A deadline is on time whatever its scheduler and the system clock are doing. */
class DeadlineTest {
  private static final Duration SOON = Duration.ofMillis(100);
  private static final Duration DAY = Duration.ofDays(1);

  /** No P ever comes free, so a deadline that needed one would never end the loops. */
  @Test
  void aDeadlineEndsTheLoopsThatHoldEveryP() throws InterruptedException {
    var ended = new AtomicInteger();
    try (var scheduler = Scheduler.builder().maxProcs(1).maxOverrun(0).build()) {
      scheduler.run(
          () -> {
            try (var context = Context.background().withTimeout(SOON);
                var group = ErrGroup.of(context)) {
              for (int i = 0; i < 200; i++) {
                group.spawn(
                    () -> {
                      while (!Thread.currentThread().isInterrupted()) {
                        Thread.onSpinWait();
                      }
                      ended.incrementAndGet();
                    });
              }
              group.await();
            }
          });
    }
    assertEquals(200, ended.get());
  }

  /** Interrupting a thread that is inside {@link #block} closes this, which waits. */
  private static final class SlowToClose extends AbstractInterruptibleChannel {
    final CountDownLatch closing = new CountDownLatch(1);
    final Semaphore mayClose = new Semaphore(0);

    void block() throws InterruptedException {
      begin();
      Thread.sleep(DAY);
    }

    @Override
    protected void implCloseChannel() {
      closing.countDown();
      mayClose.acquireUninterruptibly();
    }
  }

  @Test
  void anInterruptThatBlocksHoldsUpNoOtherDeadline() throws InterruptedException {
    var channel = new SlowToClose();
    try (var scheduler = Scheduler.builder().maxProcs(1).build()) {
      Task<Boolean> slow = scheduler.async(() -> timesOut(channel::block));
      try {
        channel.closing.await();
        assertTrue(scheduler.call(() -> timesOut(() -> Go.sleep(DAY))));
      } finally {
        channel.mayClose.release();
      }
      assertTrue(slow.await());
    }
  }

  private static boolean timesOut(Context.Action<RuntimeException> action) {
    try (var context = Context.background().withTimeout(Duration.ofMillis(300))) {
      assertThrows(DeadlineExceededException.class, () -> context.run(action));
      return true;
    }
  }

  @Test
  void aChildExpiresThoughTheSystemClockHasPassedItsParentsDeadline() throws InterruptedException {
    try (var parent = Context.background().withTimeout(DAY)) {
      // What withTimeout(SOON) computes once the system clock has been set two days ahead.
      Instant deadline = Instant.now().plus(DAY.multipliedBy(2)).plus(SOON);
      Context child = Cancellable.childOf((BaseContext) parent, deadline, SOON, null);
      child.done().receive();
      assertInstanceOf(DeadlineExceededException.class, child.err());
      assertFalse(parent.isDone());
    }
  }

  @Test
  void aClosedSchedulersTimersFireWithoutTheDefaultScheduler() throws Exception {
    assertEquals(ChildProgram.Result.success("fired"), ChildProgram.run(AfterClose.class));
  }

  static final class AfterClose {
    public static void main(String[] args) throws Exception {
      Scheduler lasting = Scheduler.builder().build();
      Ticker ticker = Ticker.start(DAY);
      Task<Instant> tick = lasting.async(ticker.chan()::receive);
      Context late;
      Context early;
      try (Scheduler closing = Scheduler.builder().build()) {
        closing.run(() -> Context.background().withTimeout(DAY));
        closing.run(() -> Time.afterFunc(SOON.multipliedBy(5), () -> System.exit(1)));
        late = closing.call(() -> Context.background().withTimeout(SOON.multipliedBy(8)));
        early = closing.call(() -> Context.background().withTimeout(SOON.multipliedBy(5)));
        Await.parked(closing.spawn(() -> ticker.chan().receive()));
      }
      ticker.reset(SOON);
      tick.await();
      early.done().receive();
      Context child = late.withCancel();
      assertThrows(DeadlineExceededException.class, () -> child.run(() -> Thread.sleep(DAY)));
      Scheduler.builder().buildDefault(); // Throws if there is one.
      System.out.println("fired");
    }
  }
}
