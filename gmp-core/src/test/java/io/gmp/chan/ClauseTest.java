package io.gmp.chan;

import static io.gmp.chan.Select.onDefault;
import static io.gmp.chan.Select.onTimeout;
import static io.gmp.chan.Select.select;
import static io.gmp.chan.Select.selectInOrder;
import static java.time.Duration.ofDays;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.gmp.Go;
import io.gmp.Task;
import io.gmp.sim.Simulation;
import io.gmp.time.Time;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The short form of a select. What each method declares is part of the test. */
class ClauseTest {
  private final Chan<String> words = Chan.buffered(1);
  private final Chan<Integer> numbers = Chan.buffered(1);

  @Test
  void eachHandlerKeepsItsElementsType() throws InterruptedException {
    words.send("four");
    var length =
        select(
            numbers.receiveOnly().onReceive(number -> number + 1), words.onReceive(String::length));
    assertEquals(4, length.intValue());
    numbers.send(1);
    int next = select(numbers.onReceive(n -> n + 1), words.onReceive(word -> word.length()));
    assertEquals(2, next);
  }

  @Test
  void onlyTheChosenClauseHappens() throws InterruptedException {
    Set<String> outcomes = new HashSet<>();
    while (outcomes.size() < 2) {
      words.send("word");
      String outcome =
          select(words.onReceive(word -> word), numbers.sendOnly().onSend(1, () -> "sent"));
      outcomes.add(outcome);
      int left = outcome.equals("sent") ? 1 : 0;
      assertEquals(left, words.size());
      assertEquals(left, numbers.size());
      words.tryReceive();
      numbers.tryReceive();
    }
  }

  @Test
  void aDefaultMayStandAnywhereAndLosesToAReadyClause() throws InterruptedException {
    var word = words.onReceive(received -> received);
    var number = numbers.onReceive(received -> "number");
    assertEquals("none", select(onDefault(() -> "none"), word));
    for (int i = 0; i < 20; i++) {
      words.send("word");
      numbers.send(i);
      assertEquals("word", selectInOrder(onDefault(() -> "none"), word, number));
      assertEquals("number", selectInOrder(word, onDefault(() -> "none"), number));
    }
  }

  @Test
  void aTimeoutFollowsASimulationsClock() throws Exception {
    Simulation.run(
        () -> {
          long start = Time.nanoTime();
          Task<Object> task = Go.async(() -> Time.after(ofDays(3)).receive());
          var done = task.done().onReceive(none -> "done");
          assertEquals("late", select(done, onTimeout(ofDays(2), () -> "late")));
          assertEquals("done", select(done, onTimeout(ofDays(2), () -> "late")));
          assertEquals(ofDays(3).toNanos(), Time.nanoTime() - start);
        });
  }

  @Test
  void aClosedChannelGivesNullAndRefusesASend() throws InterruptedException {
    words.close();
    assertEquals("closed", select(words.onReceive(word -> word == null ? "closed" : word)));
    assertThrows(ClosedChanException.class, () -> select(words.onSend("x", () -> "sent")));
  }

  @Test
  void aHandlerMayBlockAndItsCheckedExceptionKeepsItsType() throws InterruptedException {
    words.send("no such file");
    try {
      select(
          numbers.onReceive(number -> "number"),
          words.onReceive(
              word -> {
                numbers.send(1);
                throw new IOException(word);
              }));
      throw new AssertionError("nothing was thrown");
    } catch (IOException e) {
      assertEquals("no such file", e.getMessage());
    }
    assertEquals(1, numbers.receive());
  }

  @Test
  void misuseAndInterruptsTransferNothing() throws InterruptedException {
    words.send("kept");
    var word = words.onReceive(received -> received);
    assertThrows(
        IllegalArgumentException.class,
        () -> select(word, onDefault(() -> ""), onTimeout(ofDays(1), () -> "")));
    assertThrows(NullPointerException.class, () -> select(word, null));
    assertThrows(NullPointerException.class, () -> words.onReceive(null));
    assertThrows(NullPointerException.class, () -> words.onSend(null, () -> ""));
    assertThrows(NullPointerException.class, () -> onTimeout(null, () -> ""));
    Thread.currentThread().interrupt();
    assertThrows(InterruptedException.class, () -> select(word));
    Thread.currentThread().interrupt();
    assertThrows(InterruptedException.class, () -> select(word, onDefault(() -> "")));
    assertEquals("kept", words.receive());
  }
}
