package io.gmp.internal.sched;

import java.util.ArrayList;
import java.util.List;

/** Makes goroutines that never run, and checks that each comes out of the queues exactly once. */
final class Tally {
  /** A goroutine with no body. */
  static final class Idler extends G {
    private int timesTaken;

    @Override
    protected void execute() {}

    @Override
    protected void failed(Throwable failure) {}
  }

  private final List<Idler> made = new ArrayList<>();

  /** For the set-up, or for one actor only. */
  G newG() {
    Idler g = new Idler();
    made.add(g);
    return g;
  }

  void fill(RunQueue queue, int count) {
    for (int i = 0; i < count; i++) {
      queue.add(newG());
    }
  }

  /** After the race. Records what the actors took, skipping nulls, and returns how many. */
  int took(G... goroutines) {
    int count = 0;
    for (G g : goroutines) {
      if (g != null) {
        ((Idler) g).timesTaken++;
        count++;
      }
    }
    return count;
  }

  /** After the race. Takes what is left, and returns how many. A broken queue may never end. */
  int drain(RunQueue queue) {
    int count = took(queue.pollNext());
    try {
      while (count <= made.size() && took(queue.poll()) == 1) {
        count++;
      }
    } catch (NullPointerException emptySlot) {
      newG(); // Counts as lost.
    }
    return count;
  }

  int drain(GlobalQueue queue) {
    RunQueue unused = new RunQueue(queue, 2, 0);
    int count = 0;
    while (count <= made.size() && took(queue.poll(unused, 1, 1)) == 1) {
      count++;
    }
    return count;
  }

  /** Returns how many goroutines were lost or taken twice. */
  int faults() {
    int faults = 0;
    for (Idler g : made) {
      faults += g.timesTaken == 1 ? 0 : 1;
    }
    return faults;
  }
}
