package io.gmp.apps;

import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.chan.Chan;
import io.gmp.chan.Select;
import io.gmp.context.Context;
import io.gmp.context.DeadlineExceededException;
import io.gmp.sync.WaitGroup;
import io.gmp.testing.Await;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;

/** The program that {@link UnloadTest} deploys. */
public final class Tenant {
  static final String LEAVE_OPEN = "leave open";

  private static final Duration MOMENT = Duration.ofMillis(1);
  private static final Duration FOR_EVER = Duration.ofDays(1);
  private static final ThreadLocal<Tenant> LOCAL = new InheritableThreadLocal<>();

  /** Each runs on a thread of the host's. */
  enum Use {
    SPAWNS_AND_CHANNELS {
      @Override
      void run(Scheduler scheduler) throws InterruptedException {
        Chan<Tenant> tenants = Chan.unbuffered();
        var group = new WaitGroup();
        scheduler.run(
            () -> {
              LOCAL.set(new Tenant());
              group.spawn(() -> tenants.send(LOCAL.get()));
              group.spawn(() -> tenants.send(LOCAL.get()));
            });
        tenants.receive();
        var select = new Select();
        select.receive(tenants);
        select.await(FOR_EVER);
        group.await();
      }
    },
    SLEEPS_AND_MONITORS {
      @Override
      void run(Scheduler scheduler) throws InterruptedException {
        Object monitor = new Object();
        scheduler.run(
            () -> {
              Go.sleep(MOMENT);
              Thread.sleep(MOMENT);
              synchronized (monitor) {
                for (int i = 0; i < 2; i++) {
                  monitor.wait(MOMENT.toMillis());
                }
              }
            });
      }
    },
    SLEEPERS_LEFT_TO_CLOSE {
      @Override
      void run(Scheduler scheduler) {
        Await.parked(scheduler.spawn(() -> Go.sleep(FOR_EVER)));
        Await.parked(scheduler.spawn(() -> Thread.sleep(FOR_EVER)));
        Await.parked(scheduler.spawn(() -> Chan.unbuffered().receive()));
      }
    },
    DEADLINES_FIRED_AND_PENDING {
      @Override
      void run(Scheduler scheduler) throws InterruptedException {
        scheduler.run(
            () -> {
              Context.background().withTimeout(FOR_EVER);
              try (var context = Context.background().withTimeout(MOMENT.multipliedBy(100))) {
                context.run(() -> Go.sleep(FOR_EVER));
              } catch (DeadlineExceededException expected) {
                // The timers' helper thread has run.
              }
            });
      }
    },
    HAND_OFF_AND_OVERRUN {
      @Override
      void run(Scheduler scheduler) throws InterruptedException {
        var stop = new AtomicBoolean();
        var spinning = new CountDownLatch(scheduler.maxProcs());
        for (int i = 0; i < scheduler.maxProcs(); i++) {
          scheduler.spawn(
              () -> {
                spinning.countDown();
                while (!stop.get()) {
                  Thread.onSpinWait();
                }
              });
        }
        spinning.await();
        scheduler.call(() -> Go.blocking(() -> stop.getAndSet(true)));
      }
    },
    EXECUTOR_AND_THREADS {
      @Override
      void run(Scheduler scheduler) throws Exception {
        try (ExecutorService executor = scheduler.newExecutor()) {
          CompletableFuture.supplyAsync(Tenant::new, executor).get();
          executor.submit(Tenant::new).get();
        }
        Thread thread = scheduler.threadFactory().newThread(Go::gosched);
        thread.start();
        thread.join();
        scheduler.run(() -> Thread.startVirtualThread(Go::gosched).join());
      }
    },
    JDK_SOCKETS {
      @Override
      void run(Scheduler scheduler) throws Exception {
        try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
          Goroutine acceptor = scheduler.spawn(() -> server.accept().close());
          Await.parked(acceptor);
          new Socket(server.getInetAddress(), server.getLocalPort()).close();
          acceptor.join();
        }
      }
    };

    abstract void run(Scheduler scheduler) throws Exception;
  }

  private Tenant() {}

  public static void run(String use) throws Exception {
    Scheduler scheduler = Scheduler.builder().name("tenant").maxProcs(2).build();
    if (!use.equals(LEAVE_OPEN)) {
      try (scheduler) {
        Use.valueOf(use).run(scheduler);
      }
    }
  }
}
