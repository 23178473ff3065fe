package com.example.consumer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gmp.Go;
import io.gmp.Parallel;
import io.gmp.chan.Chan;
import io.gmp.context.Context;
import io.gmp.net.Conn;
import io.gmp.net.Listener;
import io.gmp.net.Net;
import io.gmp.sync.WaitGroup;
import io.gmp.time.Time;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;

/** Uses every exported package once. */
public final class Main {
  private static final Duration MOMENT = Duration.ofMillis(1);

  private Main() {}

  public static void main(String[] args) {
    Go.main(
        () -> {
          System.out.println("channel: " + throughChannel("hello"));
          System.out.println("socket: " + throughSocket("hello"));
          System.out.println("parallel: " + Parallel.map(List.of(1, 2, 3), n -> n * n));
          try (ExecutorService executor = Go.scheduler().newExecutor()) {
            System.out.println("executor: " + executor.submit(() -> 6 * 7).get());
          }
          try (var context = Context.background().withTimeout(MOMENT)) {
            Time.after(MOMENT).receive();
            context.done().receive();
            System.out.println("timeout: " + context.isDone());
          }
        });
  }

  private static String throughChannel(String message) throws InterruptedException {
    Chan<String> messages = Chan.unbuffered();
    var senders = new WaitGroup();
    senders.spawn(() -> messages.send(message));
    String received = messages.receive();
    senders.await();
    return received;
  }

  private static String throughSocket(String message) throws Exception {
    try (Listener listener =
            Net.listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        Conn client = Net.dial(listener.localAddress())) {
      Go.spawn(
          () -> {
            try (Conn server = listener.accept()) {
              Go.sleep(MOMENT); // So that the client waits in the poller.
              server.output().write(message.getBytes(UTF_8));
            }
          });
      return new String(client.input().readAllBytes(), UTF_8);
    }
  }
}
