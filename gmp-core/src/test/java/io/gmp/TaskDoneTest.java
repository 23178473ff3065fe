package io.gmp;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.chan.Chan;
import io.gmp.chan.Received;
import io.gmp.chan.Select;
import io.gmp.testing.Await;
import org.junit.jupiter.api.Test;

class TaskDoneTest {
  private final Chan<Integer> input = Chan.unbuffered();

  @Test
  void aResultCanBeSelectedOn() throws Exception {
    Task<Integer> task = Go.async(input::receive);
    var select = new Select();
    var done = select.receive(task.done());
    assertSame(task.done(), task.done());
    assertFalse(task.done() instanceof Chan<?>);
    assertNull(select.poll());
    Goroutine waiter = Go.spawn(() -> select.await());
    Await.parked(waiter);
    input.send(7);
    waiter.join();
    assertTrue(done.closed());
    assertEquals(7, task.resultNow());
  }

  @Test
  void aCancelClosesItWhileTheBodyStillRuns() throws Exception {
    Task<Integer> task =
        Go.async(
            () -> {
              input.send(0);
              return input.receive();
            });
    input.receive();
    Goroutine waiter = Go.spawn(() -> task.done().receive());
    Await.parked(waiter);
    assertTrue(task.cancel(false));
    waiter.join();
    input.send(1);
  }

  @Test
  void aFailureClosesItEvenIfFirstAskedForAfterwards() throws Exception {
    Task<Integer> task = Go.async(() -> Integer.valueOf("x"));
    assertThrows(NumberFormatException.class, task::await);
    assertNull(task.done().receive());
  }

  @Test
  void itAgreesWithTheTaskWhicheverIsAskedFirst() throws Exception {
    for (int i = 0; i < 2_000; i++) {
      Task<Integer> task = Go.async(() -> 1);
      var done = task.done();
      if (i % 2 == 0) {
        task.await();
        assertInstanceOf(Received.Closed.class, done.tryReceive());
      } else {
        done.receive();
        assertTrue(task.isDone());
      }
    }
  }
}
