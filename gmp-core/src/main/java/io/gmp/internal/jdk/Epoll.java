package io.gmp.internal.jdk;

import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.channels.Selector;

/**
 * One of Linux's epoll sets, through the JDK's own bindings. Any thread may add to it, and one
 * thread at a time may wait. On a system without those bindings, the class fails to initialise.
 */
public final class Epoll {
  // The events, as epoll names them.
  public static final int IN = 0x1;
  public static final int OUT = 0x4;
  private static final int ONE_SHOT = 1 << 30;
  private static final int EDGE_TRIGGERED = 1 << 31;

  private static final int ADD = 1;
  private static final int MODIFY = 3;
  private static final int ENOENT = 2;
  private static final int EEXIST = 17;

  private static final MethodHandle CREATE;
  private static final MethodHandle CONTROL;
  private static final MethodHandle WAIT;
  private static final MethodHandle ALLOCATE;
  private static final MethodHandle FREE;
  private static final MethodHandle EVENT_AT;
  private static final MethodHandle DESCRIPTOR_OF;
  private static final MethodHandle CREATE_SIGNAL;
  private static final MethodHandle RAISE_SIGNAL;
  private static final MethodHandle CLOSE;
  private static final VarHandle SELECTOR_SET;

  static {
    try {
      Lookups epoll = Lookups.in("sun.nio.ch.EPoll");
      CREATE = epoll.erasedMethod("create");
      CONTROL = epoll.erasedMethod("ctl", int.class, int.class, int.class, int.class);
      WAIT = epoll.erasedMethod("wait", int.class, long.class, int.class, int.class);
      ALLOCATE = epoll.erasedMethod("allocatePollArray", int.class);
      FREE = epoll.erasedMethod("freePollArray", long.class);
      EVENT_AT = epoll.erasedMethod("getEvent", long.class, int.class);
      DESCRIPTOR_OF = epoll.erasedMethod("getDescriptor", long.class);
      Lookups eventFd = Lookups.in("sun.nio.ch.EventFD");
      CREATE_SIGNAL = eventFd.erasedMethod("eventfd0");
      RAISE_SIGNAL = MethodHandles.dropReturn(eventFd.erasedMethod("set0", int.class));
      CLOSE = Lookups.in("sun.nio.ch.UnixFileDispatcherImpl").erasedMethod("closeIntFD", int.class);
      SELECTOR_SET = Lookups.in("sun.nio.ch.EPollSelectorImpl").field("epfd", int.class);
    } catch (ReflectiveOperationException | RuntimeException e) {
      throw Lookups.unsupported(e);
    }
  }

  private final int set;
  private final int capacity;
  private final long events;

  /** Opens a set that reports up to {@code capacity} descriptors at a time. */
  public Epoll(int capacity) throws IOException {
    this.capacity = capacity;
    set = open(CREATE);
    try {
      events = (long) ALLOCATE.invokeExact(capacity);
    } catch (Throwable t) {
      closeDescriptor(set);
      throw Lookups.unchecked(t);
    }
  }

  private static int open(MethodHandle opener) throws IOException {
    try {
      return (int) opener.invokeExact();
    } catch (IOException e) {
      throw e;
    } catch (Throwable t) {
      throw Lookups.unchecked(t);
    }
  }

  /** Returns the set's own descriptor, which is readable while the set has something to report. */
  public int descriptor() {
    return set;
  }

  /** Has {@code descriptor} reported once, as soon as it is ready; returns false on an error. */
  public boolean armOnce(int descriptor, int event) {
    int error = control(set, MODIFY, descriptor, event | ONE_SHOT);
    return (error == ENOENT ? control(set, ADD, descriptor, event | ONE_SHOT) : error) == 0;
  }

  /** Has this set report {@code inner} for as long as that has something to report. */
  public void nest(Epoll inner) throws IOException {
    check(control(set, ADD, inner.set, IN));
  }

  /** Makes a select of {@code selector} return while {@code descriptor} is readable, if it can. */
  public static boolean nest(Selector selector, int descriptor) {
    if (!SELECTOR_SET.coordinateTypes().getFirst().isInstance(selector)) {
      return false;
    }
    int error = control((int) SELECTOR_SET.get(selector), ADD, descriptor, IN);
    return error == 0 || error == EEXIST;
  }

  /** Opens an eventfd that this set reports once after each {@link #raise}, with no reset. */
  public int openSignal() throws IOException {
    int signal = open(CREATE_SIGNAL);
    int error = control(set, ADD, signal, IN | EDGE_TRIGGERED);
    if (error != 0) {
      closeDescriptor(signal);
    }
    check(error);
    return signal;
  }

  /** Raises a signal from {@link #openSignal}. */
  public static void raise(int signal) {
    try {
      RAISE_SIGNAL.invokeExact(signal);
    } catch (Throwable t) {
      throw Lookups.unchecked(t);
    }
  }

  private static int control(int set, int operation, int descriptor, int events) {
    try {
      return (int) CONTROL.invokeExact(set, operation, descriptor, events);
    } catch (Throwable t) {
      throw Lookups.unchecked(t);
    }
  }

  private static void check(int error) throws IOException {
    if (error != 0) {
      throw new IOException("epoll_ctl failed with errno " + error);
    }
  }

  /** Waits that long at most, or for ever if negative. Returns how many descriptors are ready. */
  public int await(int timeoutMillis) {
    try {
      // A signal ends the wait with a negative count.
      return Math.max(0, (int) WAIT.invokeExact(set, events, capacity, timeoutMillis));
    } catch (Throwable t) {
      throw Lookups.unchecked(t);
    }
  }

  /** Returns one of the descriptors that the latest {@link #await} found ready. */
  public int ready(int index) {
    try {
      return (int) DESCRIPTOR_OF.invokeExact((long) EVENT_AT.invokeExact(events, index));
    } catch (Throwable t) {
      throw Lookups.unchecked(t);
    }
  }

  /** Closes the set. Call it once, when nobody uses the set any more. */
  public void close() {
    try {
      FREE.invokeExact(events);
    } catch (Throwable t) {
      throw Lookups.unchecked(t);
    }
    closeDescriptor(set);
  }

  /** Closes a descriptor that holds no data, so that a failure loses nothing. */
  public static void closeDescriptor(int descriptor) {
    try {
      CLOSE.invokeExact(descriptor);
    } catch (IOException e) {
      // Linux releases the descriptor regardless.
    } catch (Throwable t) {
      throw Lookups.unchecked(t);
    }
  }
}
