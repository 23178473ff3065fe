package io.gmp.sync;

import static io.gmp.sync.Goroutines.onOneP;
import static io.gmp.sync.Goroutines.park;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import io.gmp.Body;
import io.gmp.Go;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The orders of events that Go 1.26 shows at GOMAXPROCS=1. */
class SyncOrderingsTest {
  private final List<String> events = new ArrayList<>();
  private final WaitGroup all = new WaitGroup();
  private final Mutex mutex = new Mutex();

  private void parkMember(Body body) {
    all.add(1);
    park(
        () -> {
          body.execute();
          all.done();
        });
  }

  private void holdAndParkLockers(int count) {
    mutex.lock();
    for (int i = 1; i <= count; i++) {
      int number = i;
      parkMember(
          () -> {
            mutex.lock();
            events.add("L" + number);
            mutex.unlock();
            events.add("U" + number);
          });
    }
  }

  private void barge() {
    mutex.unlock();
    mutex.lock();
    events.add("barged");
  }

  @Test
  void aRunningGoroutineBeatsTheWokenWaiter() throws InterruptedException {
    onOneP(
        () -> {
          holdAndParkLockers(4);
          barge();
          mutex.unlock();
          all.await();
        });
    assertEquals("barged L1 U1 L2 U2 L3 U3 L4 U4", String.join(" ", events));
  }

  private void starveThreeLockers() throws InterruptedException {
    holdAndParkLockers(3);
    Go.sleep(Duration.ofMillis(2));
    Go.gosched();
    barge();
    Go.gosched();
    Go.gosched();
  }

  @Test
  void aStarvingMutexIsHandedOnAndTheUnlockerYields() throws InterruptedException {
    onOneP(
        () -> {
          starveThreeLockers();
          mutex.unlock();
          events.add("Umain");
          all.await();
        });
    assertEquals("barged L1 L2 L3 U3 Umain U1 U2", String.join(" ", events));
    assertEquals("Mutex[unlocked]", mutex.toString());
  }

  @Test
  void aNewcomerQueuesBehindStarvingWaiters() throws InterruptedException {
    onOneP(
        () -> {
          starveThreeLockers();
          assertFalse(mutex.tryLock());
          mutex.unlock();
          mutex.lock();
          events.add("Lmain");
          all.await();
        });
    events.removeIf(event -> event.startsWith("U"));
    assertEquals("barged L1 L2 L3 Lmain", String.join(" ", events));
  }

  @Test
  void signalWakesTheOldestAndBroadcastTheRest() throws InterruptedException {
    var condition = mutex.newCondition();
    onOneP(
        () -> {
          for (int i = 1; i <= 5; i++) {
            String name = String.valueOf(i);
            parkMember(
                () -> {
                  mutex.lock();
                  condition.await();
                  events.add(name);
                  mutex.unlock();
                });
          }
          condition.signal();
          while (events.isEmpty()) {
            Go.gosched();
          }
          events.add("broadcast");
          condition.signalAll();
          all.await();
        });
    assertEquals("1 broadcast 5 2 3 4", String.join(" ", events));
  }
}
