package io.gmp.internal.jdk;

import java.lang.invoke.VarHandle;

/** A virtual thread's state word. Its values are read from the JDK, whose updates renumber them. */
final class ThreadStates {
  static final VarHandle STATE;

  static final int STARTED;
  static final int RUNNING;
  static final int PARKED;
  static final int PINNED;
  static final int TIMED_PARKING;
  static final int TIMED_PARKED;
  static final int TIMED_PINNED;
  static final int UNPARKED;
  static final int YIELDED;

  // The waits for a monitor. Where monitors pin, the word never has these values.
  static final int BLOCKED;
  static final int UNBLOCKED;
  static final int WAIT;
  static final int TIMED_WAIT;

  /** A bit that keeps an unmounted thread from mounting. */
  static final int SUSPENDED;

  static {
    try {
      Lookups virtual = Lookups.in("java.lang.VirtualThread");
      STATE = virtual.field("state", int.class);
      STARTED = virtual.constant("STARTED");
      RUNNING = virtual.constant("RUNNING");
      PARKED = virtual.constant("PARKED");
      PINNED = virtual.constant("PINNED");
      TIMED_PARKING = virtual.constant("TIMED_PARKING");
      TIMED_PARKED = virtual.constant("TIMED_PARKED");
      TIMED_PINNED = virtual.constant("TIMED_PINNED");
      UNPARKED = virtual.constant("UNPARKED");
      YIELDED = virtual.constant("YIELDED");
      SUSPENDED = virtual.constant("SUSPENDED");
      boolean pins = JdkFeatures.monitorsPin();
      BLOCKED = pins ? -1 : virtual.constant("BLOCKED");
      UNBLOCKED = pins ? -2 : virtual.constant("UNBLOCKED");
      WAIT = pins ? -3 : virtual.constant("WAIT");
      TIMED_WAIT = pins ? -4 : virtual.constant("TIMED_WAIT");
    } catch (ReflectiveOperationException | RuntimeException e) {
      throw Lookups.unsupported(e);
    }
  }

  private ThreadStates() {}

  /**
   * Returns the state of a virtual thread, suspended or not. Unlike {@link Thread#getState}, this
   * takes no lock that the thread needs in order to unmount.
   */
  static int of(Thread thread) {
    return (int) STATE.getVolatile(thread) & ~SUSPENDED;
  }
}
