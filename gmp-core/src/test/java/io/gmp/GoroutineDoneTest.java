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
import io.gmp.sim.Simulation;
import io.gmp.testing.Await;
import org.junit.jupiter.api.Test;

class GoroutineDoneTest {
  private final Chan<Integer> input = Chan.unbuffered();

  @Test
  void theEndReleasesASelectAndAJoin() throws Exception {
    Goroutine worker = Go.spawn(input::receive);
    Goroutine joiner = Go.spawn(() -> worker.join());
    Await.parked(joiner);
    var select = new Select();
    var done = select.receive(worker.done());
    assertFalse(worker.done() instanceof Chan<?>);
    assertNull(select.poll());
    Goroutine selector = Go.spawn(() -> select.await());
    Await.parked(selector);
    var before = worker.done();
    input.send(1);
    selector.join();
    joiner.join();
    assertTrue(done.closed());
    assertSame(before, worker.done());
  }

  @Test
  void aCancelDoesNotCloseItBeforeTheEnd() throws Exception {
    Goroutine worker =
        Go.spawn(
            () -> {
              assertThrows(InterruptedException.class, input::receive);
              input.send(1);
            });
    worker.cancel();
    assertInstanceOf(Received.Empty.class, worker.done().tryReceive());
    assertEquals(1, input.receive());
    assertNull(worker.done().receive());
  }

  @Test
  void aTaskAndItsGoroutineShareOneChannel() throws Exception {
    Task<Goroutine> task = Go.async(Go::current);
    assertSame(task.done(), task.await().done());
  }

  @Test
  void itAgreesWithJoinInEverySchedule() throws Exception {
    Simulation.explore(
        50,
        () -> {
          Goroutine first = Go.spawn(Go::gosched);
          Goroutine second = Go.spawn(Go::gosched);
          assertNull(first.done().receive());
          assertEquals(Goroutine.State.DEAD, first.state());
          second.join();
          assertInstanceOf(Received.Closed.class, second.done().tryReceive());
        });
  }
}
