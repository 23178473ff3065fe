package io.gmp.chaos;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gmp.chan.Chan;
import io.gmp.chan.Received;
import io.gmp.chan.Select;
import io.gmp.chan.Sent;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** Acts in which each element must arrive once. */
final class Channels {
  private Channels() {}

  private static Chan<Integer> anyChan(SplittableRandom random) {
    return random.nextBoolean() ? Chan.unbuffered() : Chan.buffered(Dice.oneOf(random, 1, 2, 40));
  }

  /** Only one side can ever run, so any lost wake-up stops both. */
  static void pingPong(Round round, SplittableRandom random) throws Exception {
    Chan<Integer> there = anyChan(random);
    Chan<Integer> back = anyChan(random);
    Cast cast = new Cast(round, random);
    cast.add(
        own -> {
          for (int ball : there) {
            Dice.dawdle(own);
            back.send(ball);
          }
        });
    for (int ball = 0; ball < 100; ball++) {
      there.send(ball);
      assertEquals(ball, back.receive());
    }
    there.close();
    cast.join();
  }

  /** Senders and receivers on two channels, who select, time out and are interrupted. */
  static void crowd(Round round, SplittableRandom random) throws Exception {
    int size = 200;
    List<Chan<Integer>> chans = List.of(anyChan(random), anyChan(random));
    Tally arrived = new Tally(size);
    AtomicInteger next = new AtomicInteger();
    Cast senders = new Cast(round, random);
    Cast receivers = new Cast(round, random);
    senders.add(
        random.nextInt(1, 5),
        own -> {
          for (int i = next.getAndIncrement(); i < size; i = next.getAndIncrement()) {
            while (!trySend(chans, i, own)) {
              Dice.dawdle(own);
            }
          }
        });
    receivers.add(random.nextInt(1, 5), own -> drain(chans, arrived, own));
    senders.join();
    chans.forEach(Chan::close);
    receivers.join();
    arrived.assertComplete();
  }

  private static boolean trySend(List<Chan<Integer>> chans, int element, SplittableRandom random)
      throws Exception {
    Chan<Integer> chan = chans.get(random.nextInt(2));
    Select select = new Select();
    chans.forEach(each -> select.send(each).set(element));
    AtomicBoolean sent = new AtomicBoolean();
    switch (random.nextInt(6)) {
      case 0 -> sent.set(chan.trySend(element) == Sent.OK);
      case 1 -> sent.set(chan.trySend(element, Dice.brief(random)) == Sent.OK);
      case 2 -> sent.set(select.await(Dice.brief(random)) != null);
      case 3 -> sent.set(select.await() != null);
      case 4 -> Dice.impatiently(random, () -> sent.set(select.await() != null));
      default ->
          Dice.impatiently(
              random,
              () -> {
                chan.send(element);
                sent.set(true);
              });
    }
    return sent.get();
  }

  private static void drain(List<Chan<Integer>> chans, Tally arrived, SplittableRandom random)
      throws Exception {
    Select select = new Select();
    var first = select.receive(chans.getFirst());
    var second = select.receive(chans.getLast());
    while (first.enabled() || second.enabled()) {
      Chan<Integer> chan = chans.get(random.nextInt(2));
      switch (random.nextInt(5)) {
        case 0 -> take(select.await(), arrived);
        case 1 -> take(select.await(Dice.brief(random)), arrived);
        case 2 -> Dice.impatiently(random, () -> take(select.await(), arrived));
        case 3 -> Dice.impatiently(random, () -> take(chan.receive(), arrived));
        default -> take(chan.tryReceive(Dice.brief(random)), arrived);
      }
    }
  }

  private static void take(Object outcome, Tally arrived) {
    switch (outcome) {
      case Integer element -> arrived.mark(element);
      case Received.Value<?>(Integer element) -> arrived.mark(element);
      case Select.ReceiveCase<?> chosen when chosen.closed() -> chosen.enabled(false);
      case Select.ReceiveCase<?> chosen -> arrived.mark((Integer) chosen.value());
      case null, default -> {}
    }
  }
}
