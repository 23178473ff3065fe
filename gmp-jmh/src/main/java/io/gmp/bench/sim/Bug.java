package io.gmp.bench.sim;

import io.gmp.Body;
import io.gmp.sync.WaitGroup;
import java.util.concurrent.locks.Lock;

/**
 * Small programs, each with a kind of bug that has been reported in Go projects, and its fix. Each
 * passes under some schedules.
 */
@SuppressWarnings("ImmutableEnumChecker")
enum Bug {
  LOCK_ORDER_INVERSION(BlockingBugs::lockOrderInversion, "deadlock"),
  FIVE_LOCK_CYCLE(BlockingBugs::fiveLockCycle, "deadlock"),
  RECURSIVE_READ_LOCK(BlockingBugs::recursiveReadLock, "sync.RWMutex.RLock"),
  SEND_UNDER_MUTEX(BlockingBugs::sendUnderMutex, "deadlock"),
  WAIT_UNDER_MUTEX(BlockingBugs::waitUnderMutex, "deadlock"),
  FORGOTTEN_UNLOCK(BlockingBugs::forgottenUnlock, "sync.Mutex.Lock"),
  MISSED_SIGNAL(BlockingBugs::missedSignal, "sync.Cond.Wait"),
  SIGNAL_FOR_BROADCAST(BlockingBugs::signalForBroadcast, "sync.Cond.Wait"),
  DROPPED_NOTIFICATION(BlockingBugs::droppedNotification, "chan receive"),
  PERMITS_IN_TWO_STEPS(BlockingBugs::permitsInTwoSteps, "semacquire"),
  LEAK_ON_TIMEOUT(BlockingBugs::leakOnTimeout, "left over"),
  LEAK_ON_CANCEL(BlockingBugs::leakOnCancel, "left over"),
  DOUBLE_CLOSE(RacingBugs::doubleClose, "ClosedChanException"),
  SEND_ON_CLOSED(RacingBugs::sendOnClosed, "ClosedChanException"),
  ADD_RACES_WAIT(RacingBugs::addRacesWait, "a job was not waited for"),
  CHECK_THEN_ACT(RacingBugs::checkThenAct, "overdrawn"),
  WAIT_WITHOUT_LOOP(RacingBugs::waitWithoutLoop, "NoSuchElementException"),
  SELECT_IGNORES_STOP(RacingBugs::selectIgnoresStop, "worked after stop"),
  READY_BEFORE_WRITTEN(RacingBugs::readyBeforeWritten, "no configuration"),
  STALE_CACHE_FILL(RacingBugs::staleCacheFill, "stale");

  private interface Program {
    void run(boolean fixed) throws Exception;
  }

  private final Program program;

  /** Text that the failure or its report has. */
  final String symptom;

  Bug(Program program, String symptom) {
    this.program = program;
    this.symptom = symptom;
  }

  void runBuggy() throws Exception {
    program.run(false);
  }

  void runFixed() throws Exception {
    program.run(true);
  }

  /** Runs the bodies as goroutines, and waits for them. */
  static void together(Body... bodies) throws InterruptedException {
    var group = new WaitGroup();
    for (Body body : bodies) {
      group.spawn(body);
    }
    group.await();
  }

  static void locked(Lock lock, Body body) throws Exception {
    lock.lock();
    try {
      body.execute();
    } finally {
      lock.unlock();
    }
  }

  static void expect(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalStateException(otherwise);
    }
  }
}
