package io.gmp.bench.unchanged;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;

/** Pairs of tasks take turns through {@code synchronized}, {@code wait} and {@code notify}. */
@OperationsPerInvocation(WaitAndNotify.TURNS)
public class WaitAndNotify extends Unchanged {
  static final int TURNS = 6_400;

  @Param({"1", "32"})
  public int pairs;

  @Override
  long run(Threads threads) throws Exception {
    int each = TURNS / pairs / 2;
    List<Callable<Integer>> players = new ArrayList<>();
    for (int i = 0; i < pairs; i++) {
      Table table = new Table();
      players.add(() -> table.play(0, each));
      players.add(() -> table.play(1, each));
    }
    long turns = 0;
    for (Future<Integer> played : threads.executor().invokeAll(players)) {
      turns += played.get();
    }
    return check(TURNS, turns);
  }

  private static final class Table {
    private int turn;

    int play(int player, int turns) throws InterruptedException {
      int taken = 0;
      for (; taken < turns; taken++) {
        takeTurn(player);
      }
      return taken;
    }

    private synchronized void takeTurn(int player) throws InterruptedException {
      while (turn % 2 != player) {
        wait();
      }
      turn++;
      notifyAll();
    }
  }
}
