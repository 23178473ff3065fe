package io.gmp.internal.wait;

import io.gmp.internal.sched.Stack;
import org.jspecify.annotations.Nullable;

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
  LANE("lane admission"),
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
  public static WaitReason ofCode(int code) {
    return ALL[code - 1];
  }

  /** Any thread, racily. Returns the gmp wait that the goroutine on {@code stack} is in, if any. */
  public static @Nullable WaitReason of(Stack stack) {
    int code = stack.waitCode();
    return code == 0 ? null : ofCode(code);
  }

  @Override
  public String toString() {
    return text;
  }
}
