package io.gmp.internal.sched;

/** One entrance to the global queue. It also counts goroutines that start or end without a P. */
final class Inbox extends SharedList {
  /** Written under the lock. */
  final GoroutineCount.Shard counts = new GoroutineCount.Shard();

  void countFinish() {
    lock();
    try {
      counts.countFinish();
    } finally {
      unlock();
    }
  }

  /** Takes the lock, and so waits for a spawn that has checked for a close but not yet counted. */
  long spawned() {
    lock();
    try {
      return counts.spawned();
    } finally {
      unlock();
    }
  }
}
