package io.gmp.chan;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.Scheduler;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/**
 * Random sends, receives, selects, cancels and closes, one at a time, beside a sequential model.
 * After each step every call has the outcome that the model gave it, or still waits in both.
 */
class ChanModelTest {
  private static final int SEEDS = 200;
  private static final int STEPS = 120;
  private static final int[] CAPACITIES = {0, 0, 1, 2, 3, 17, 40};

  @Test
  void channelsFollowTheModel() throws Exception {
    try (var scheduler = Scheduler.builder().maxProcs(1).timeSlice(Duration.ZERO).build()) {
      for (int seed = 0; seed < SEEDS; seed++) {
        var run = new Run(new Random(seed));
        try {
          scheduler.run(run::play);
        } catch (AssertionError e) {
          throw new AssertionError("seed " + seed + ": " + run.calls, e);
        }
      }
    }
  }

  /** A real channel and its model. */
  private static final class Pair {
    final int name;
    final Chan<Integer> real;
    final int capacity;
    final Deque<Integer> buffer = new ArrayDeque<>();
    boolean closed;

    Pair(int name, int capacity) {
      this.name = name;
      this.capacity = capacity;
      real = Chan.buffered(capacity);
    }
  }

  /** A send of the element, or a receive if that is null. */
  private record Leg(Pair pair, Integer element) {
    boolean sends() {
      return element != null;
    }

    /** A select that throws does not say which of its sends it chose. */
    String outcome(Object result) {
      return sends() && result == null ? "refused" : this + ":" + result;
    }

    @Override
    public String toString() {
      return sends() ? pair.name + "<-" + element : "<-" + pair.name;
    }
  }

  private enum Patience {
    WAITS,
    TIMED,
    POLLS
  }

  private static final class Call {
    final List<Leg> legs;
    final Patience patience;
    final boolean selects;
    Goroutine goroutine;
    String actual = "waiting";
    String expected = "waiting";

    Call(List<Leg> legs, Patience patience, boolean selects) {
      this.legs = legs;
      this.patience = patience;
      this.selects = selects;
    }

    void execute() {
      try {
        actual = selects ? select() : legs.getFirst().sends() ? send() : receive();
      } catch (ClosedChanException e) {
        actual = "refused";
      } catch (InterruptedException e) {
        actual = "cancelled";
      }
    }

    private String send() throws InterruptedException {
      Leg leg = legs.getFirst();
      Sent sent = Sent.OK;
      switch (patience) {
        case WAITS -> leg.pair.real.send(leg.element);
        case TIMED -> sent = leg.pair.real.trySend(leg.element, Duration.ofHours(1));
        case POLLS -> sent = leg.pair.real.trySend(leg.element);
      }
      return sent == Sent.FULL ? "none" : leg.outcome(sent == Sent.OK ? "sent" : null);
    }

    private String receive() throws InterruptedException {
      Leg leg = legs.getFirst();
      Chan<Integer> chan = leg.pair.real;
      if (patience == Patience.WAITS) {
        return leg.outcome(chan.receive());
      }
      var received =
          patience == Patience.POLLS ? chan.tryReceive() : chan.tryReceive(Duration.ofHours(1));
      return switch (received) {
        case Received.Value(var value) -> leg.outcome(value);
        case Received.Closed() -> leg.outcome(null);
        case Received.Empty() -> "none";
      };
    }

    private String select() throws InterruptedException {
      var select = new Select();
      var cases = new ArrayList<Select.Case>();
      for (Leg leg : legs) {
        Chan<Integer> chan = leg.pair.real;
        cases.add(leg.sends() ? select.send(chan).set(leg.element) : select.receive(chan));
      }
      Select.Case chosen =
          switch (patience) {
            case WAITS -> select.await();
            case TIMED -> select.await(Duration.ofHours(1));
            case POLLS -> select.poll();
          };
      if (chosen == null) {
        return "none";
      }
      Leg leg = legs.get(cases.indexOf(chosen));
      if (chosen instanceof Select.ReceiveCase<?> received) {
        return leg.outcome(received.closed() ? null : received.value());
      }
      return leg.outcome("sent");
    }

    @Override
    public String toString() {
      return "\n" + patience + " " + legs + ": " + actual;
    }
  }

  private record Waiting(Call call, Leg leg) {}

  private static final class Run {
    final Random random;
    final List<Pair> pairs = new ArrayList<>();
    final List<Call> calls = new ArrayList<>();

    /** Every leg of every call that waits, oldest first. */
    final List<Waiting> waiting = new ArrayList<>();

    int elements;

    Run(Random random) {
      this.random = random;
      for (int name = random.nextInt(3); name >= 0; name--) {
        pairs.add(new Pair(name, CAPACITIES[random.nextInt(CAPACITIES.length)]));
      }
    }

    void play() {
      double shareOfSends = 0.5;
      for (int step = 0; step < STEPS; step++) {
        if (step % 40 == 0) {
          shareOfSends = random.nextDouble(); // Tides, so that buffers fill, wrap and drain.
        }
        int dice = random.nextInt(100);
        if (dice == 0) {
          close(any(pairs));
        } else if (dice < 8 && !waiting.isEmpty()) {
          cancel(any(waiting).call);
        } else {
          start(randomCall(shareOfSends));
        }
        compare();
      }
      pairs.forEach(this::close);
      compare();
    }

    private <T> T any(List<T> list) {
      return list.get(random.nextInt(list.size()));
    }

    private Call randomCall(double shareOfSends) {
      Patience patience = any(List.of(Patience.values()));
      if (random.nextInt(3) != 0) {
        Integer element = random.nextDouble() < shareOfSends ? elements++ : null;
        return new Call(List.of(new Leg(any(pairs), element)), patience, false);
      }
      var legs = new ArrayList<Leg>();
      for (Pair pair : pairs) {
        legs.add(new Leg(pair, elements++));
        legs.add(new Leg(pair, null));
      }
      Collections.shuffle(legs, random);
      return new Call(legs.subList(0, 1 + random.nextInt(legs.size())), patience, true);
    }

    /** A select may choose any ready leg, so the model follows its choice. */
    private void start(Call call) {
      calls.add(call);
      call.goroutine = Go.spawn(call::execute);
      settle(call);
      List<Leg> ready = call.legs.stream().filter(this::isReady).toList();
      if (!ready.isEmpty()) {
        Leg chosen =
            ready.stream().filter(leg -> wasChosen(leg, call)).findAny().orElse(ready.getFirst());
        call.expected = chosen.outcome(chosen.sends() ? send(chosen) : receive(chosen.pair));
      } else if (call.patience == Patience.POLLS) {
        call.expected = "none";
      } else {
        call.legs.forEach(leg -> waiting.add(new Waiting(call, leg)));
      }
    }

    private static boolean wasChosen(Leg leg, Call call) {
      return (leg.sends() && leg.pair.closed)
          ? call.actual.equals("refused")
          : call.actual.startsWith(leg + ":");
    }

    private boolean isReady(Leg leg) {
      Pair pair = leg.pair;
      return pair.closed
          || oldest(pair, !leg.sends()) != null
          || (leg.sends() ? pair.buffer.size() < pair.capacity : !pair.buffer.isEmpty());
    }

    private Waiting oldest(Pair pair, boolean sends) {
      return waiting.stream()
          .filter(each -> each.leg.pair.equals(pair) && each.leg.sends() == sends)
          .findFirst()
          .orElse(null);
    }

    private String send(Leg leg) {
      if (leg.pair.closed) {
        return null;
      }
      Waiting receiver = oldest(leg.pair, false);
      if (receiver == null) {
        leg.pair.buffer.add(leg.element);
      } else {
        end(receiver.call, receiver.leg.outcome(leg.element));
      }
      return "sent";
    }

    private Integer receive(Pair pair) {
      Waiting sender = oldest(pair, true);
      if (sender != null) {
        pair.buffer.add(sender.leg.element);
        end(sender.call, sender.leg.outcome("sent"));
      }
      return pair.buffer.poll();
    }

    private void cancel(Call call) {
      call.goroutine.cancel();
      end(call, "cancelled");
    }

    private void close(Pair pair) {
      if (pair.closed) {
        return;
      }
      pair.real.close();
      pair.closed = true;
      for (boolean sends : List.of(false, true)) {
        for (Waiting each = oldest(pair, sends); each != null; each = oldest(pair, sends)) {
          end(each.call, each.leg.outcome(null));
        }
      }
    }

    private void end(Call call, String outcome) {
      call.expected = outcome;
      waiting.removeIf(each -> each.call.equals(call));
    }

    private static void settle(Call call) {
      while (call.goroutine.state() != Goroutine.State.WAITING
          && call.goroutine.state() != Goroutine.State.DEAD) {
        Go.gosched();
      }
    }

    private void compare() {
      for (Call call : calls) {
        settle(call);
        assertEquals(call.expected, call.actual, call::toString);
      }
      for (Pair pair : pairs) {
        assertEquals(pair.buffer.size(), pair.real.size());
        assertTrue(pair.real.size() <= pair.real.capacity());
      }
    }
  }
}
