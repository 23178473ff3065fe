package io.gmp.internal.sched;

/** Why a goroutine is parked in gmp, in Go's words where Go has them. */
public enum WaitReason {
  CHAN_RECEIVE("chan receive"),
  CHAN_SEND("chan send"),
  SELECT("select"),
  SELECT_NO_CASES("select (no cases)"),
  SLEEP("sleep"),
  IO_WAIT("IO wait"),
  SEMACQUIRE("semacquire"),
  MUTEX_LOCK("sync.Mutex.Lock"),
  RWMUTEX_RLOCK("sync.RWMutex.RLock"),
  RWMUTEX_LOCK("sync.RWMutex.Lock"),
  WAITGROUP_WAIT("sync.WaitGroup.Wait"),
  COND_WAIT("sync.Cond.Wait"),
  JOIN("join"),
  SETTLE("Simulation.settle"),
  SHUTDOWN("shutdown");

  private static final WaitReason[] ALL = values();

  private final String text;

  WaitReason(String text) {
    this.text = text;
  }

  /** Returns a number for this reason; 0 stands for none. */
  @SuppressWarnings("EnumOrdinal")
  byte code() {
    return (byte) (ordinal() + 1);
  }

  /** Undoes {@link #code}. */
  static WaitReason ofCode(int code) {
    return ALL[code - 1];
  }

  @Override
  public String toString() {
    return text;
  }
}
