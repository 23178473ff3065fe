package io.gmp.docs;

import static io.gmp.chan.Select.onTimeout;
import static io.gmp.chan.Select.select;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Parallel;
import io.gmp.Scheduler;
import io.gmp.Task;
import io.gmp.chan.Chan;
import io.gmp.chan.ReceiveChan;
import io.gmp.chan.Received;
import io.gmp.chan.Select;
import io.gmp.context.Context;
import io.gmp.context.DeadlineExceededException;
import io.gmp.sync.Mutex;
import io.gmp.sync.WaitGroup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The passages of guide.md and executors.md that are too small to be examples. */
@Timeout(60)
class GuideTest {
  private static final Context.Key<String> USER = Context.Key.of("user");

  private static String fetch(String url) {
    return "<" + url + ">";
  }

  @Test
  void results() throws InterruptedException {
    Task<String> home = Go.async(() -> fetch("/home"));
    Task<String> news = Go.async(() -> fetch("/news"));
    String both = home.await() + news.await();
    assertEquals("</home></news>", both);
  }

  @Test
  void cancellingOne() throws InterruptedException {
    Goroutine refresher = Go.spawn("refresher", () -> Go.sleep(Duration.ofDays(1)));
    refresher.cancel();
    refresher.join();
    assertEquals(Goroutine.State.DEAD, refresher.state());
  }

  private static String status(ReceiveChan<String> replies) throws InterruptedException {
    return switch (replies.tryReceive(Duration.ofMillis(20))) {
      case Received.Value(var reply) -> reply;
      case Received.Empty() -> "timed out";
      case Received.Closed() -> "hung up";
    };
  }

  @Test
  void timedReceive() throws InterruptedException {
    Chan<String> replies = Chan.buffered(1);
    assertEquals("timed out", status(replies));
    replies.send("ok");
    replies.close();
    assertEquals("ok", status(replies));
    assertEquals("hung up", status(replies));
  }

  @Test
  void selectingOnce() throws InterruptedException {
    Chan<String> replies = Chan.unbuffered();
    Chan<String> requests = Chan.buffered(1);
    var context = Context.background();
    String outcome =
        select(
            replies.onReceive(reply -> "got " + reply.strip()),
            requests.onSend("ping", () -> "asked again"),
            context.done().onReceive(_ -> "cancelled"),
            onTimeout(Duration.ofSeconds(1), () -> "gave up"));
    assertEquals("asked again", outcome);
    assertEquals("ping", requests.receive());
  }

  @Test
  void selecting() throws InterruptedException {
    Chan<String> jobs = Chan.unbuffered();
    var done = new ArrayList<String>();
    var context = Context.background().withCancel();
    Goroutine worker =
        Go.spawn(
            () -> {
              var select = new Select();
              var job = select.receive(jobs);
              select.receive(context.done());
              while (select.await() == job && !job.closed()) done.add(job.value());
            });
    jobs.send("one");
    context.cancel();
    worker.join();
    assertEquals(List.of("one"), done);
  }

  @Test
  void sendingInASelect() throws InterruptedException {
    Chan<String> primary = Chan.unbuffered();
    Chan<String> standby = Chan.buffered(1);
    var select = new Select();
    select.send(primary).set("order");
    var fallback = select.send(standby).set("order");
    Select.Case taken = select.await(Duration.ofSeconds(1));
    assertSame(fallback, taken);
  }

  private static String awaitReply(Context parent, ReceiveChan<String> replies)
      throws InterruptedException {
    try (var context = parent.withTimeout(Duration.ofMillis(20))) {
      return context.call(replies::receive);
    }
  }

  @Test
  void deadlines() {
    assertThrows(
        DeadlineExceededException.class, () -> awaitReply(Context.background(), Chan.unbuffered()));
    assertFalse(Thread.interrupted());
  }

  @Test
  void valuesAndCauses() {
    var request = Context.background().withValue(USER, "ada").withCancel();
    request.cancel(new IOException("the client left"));
    assertEquals("ada", request.value(USER));
    assertInstanceOf(CancellationException.class, request.err());
    assertInstanceOf(IOException.class, request.cause());
  }

  @Test
  void locking() throws InterruptedException {
    var mutex = new Mutex();
    var hits = new HashMap<String, Integer>();
    var group = new WaitGroup();
    for (var page : List.of("a", "b", "a")) {
      group.spawn(
          () -> {
            mutex.lock();
            try {
              hits.merge(page, 1, Integer::sum);
            } finally {
              mutex.unlock();
            }
          });
    }
    group.await();
    assertEquals(Map.of("a", 2, "b", 1), hits);
  }

  private static long sum(int[] values, int from, int to) throws InterruptedException {
    if (to - from == 1) return values[from];
    int middle = (from + to) >>> 1;
    long[] halves = new long[2];
    Parallel.invoke(
        () -> halves[0] = sum(values, from, middle), () -> halves[1] = sum(values, middle, to));
    return halves[0] + halves[1];
  }

  @Test
  void computing() throws InterruptedException {
    assertEquals(5050, sum(IntStream.rangeClosed(1, 100).toArray(), 0, 100));
    var urls = List.of("/a", "/bb");
    List<String> pages = Parallel.map(urls, 16, url -> fetch(url)); // 16 at a time, for blocking
    List<Integer> sizes = Parallel.map(pages, String::length); // on idle Ps, for computing
    assertEquals(List.of(4, 5), sizes);
  }

  @Test
  void blocking(@TempDir Path directory) throws IOException, InterruptedException {
    Path path = Files.writeString(directory.resolve("note"), "hello");
    String text = Go.blocking(() -> Files.readString(path));
    assertEquals("hello", text);
  }

  @Test
  void ownScheduler() throws InterruptedException {
    var failures = new CopyOnWriteArrayList<String>();
    try (var scheduler =
        Scheduler.builder()
            .name("reports")
            .maxProcs(2)
            .onPanic((goroutine, failure) -> failures.add(goroutine.name() + ": " + failure))
            .build()) {
      scheduler.spawn("monthly", () -> Files.readString(Path.of("no such report")));
      assertTrue(scheduler.close(Duration.ofSeconds(30)));
    }
    assertEquals(List.of("monthly: java.nio.file.NoSuchFileException: no such report"), failures);
  }

  @Test
  void executor() throws ExecutionException, InterruptedException {
    try (ExecutorService executor = Go.scheduler().newExecutor()) {
      Future<String> page = executor.submit(() -> fetch("/home"));
      assertEquals("</home>", page.get());
    }
  }

  @Test
  void threads() throws ExecutionException, InterruptedException {
    var ranOn = new ArrayList<Thread>();
    Runnable job = () -> ranOn.add(Thread.currentThread());
    Thread worker = Go.scheduler().threadFactory().newThread(job);
    worker.start();
    worker.join();
    assertEquals(List.of(worker), ranOn);

    try (var scheduled = Go.scheduler().newScheduledExecutor()) {
      Future<String> page = scheduled.schedule(() -> fetch("/news"), 10, MILLISECONDS);
      assertEquals("</news>", page.get());
    }
  }
}
