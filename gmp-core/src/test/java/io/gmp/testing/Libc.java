package io.gmp.testing;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** Native calls, for tests that run on Linux only. They use what JDK 21 has of the FFM API. */
public final class Libc {
  private static final MethodHandle GETTID = link("gettid", FunctionDescriptor.of(JAVA_INT));
  private static final MethodHandle SEM_INIT =
      link("sem_init", FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_INT, JAVA_INT));
  private static final MethodHandle SEM_WAIT =
      link("sem_wait", FunctionDescriptor.of(JAVA_INT, ADDRESS));
  private static final MethodHandle SEM_POST =
      link("sem_post", FunctionDescriptor.of(JAVA_INT, ADDRESS));
  private static final MethodHandle USLEEP =
      link("usleep", FunctionDescriptor.of(JAVA_INT, JAVA_INT));

  private Libc() {}

  /** Blocks in native code for about that long. */
  public static void sleepMicros(int micros) {
    try {
      int unused = (int) USLEEP.invokeExact(micros);
    } catch (Throwable t) {
      throw new AssertionError(t);
    }
  }

  /** Returns the id of the OS thread under the caller. */
  public static int gettid() {
    return call(GETTID);
  }

  /** Returns a semaphore with no permit. */
  public static MemorySegment semaphore() {
    MemorySegment semaphore = Arena.ofAuto().allocate(64, Long.BYTES);
    assertEquals(0, call(SEM_INIT, semaphore, 0, 0));
    return semaphore;
  }

  /** Blocks in native code until there is a permit. */
  public static void acquire(MemorySegment semaphore) {
    assertEquals(0, call(SEM_WAIT, semaphore));
  }

  public static void release(MemorySegment semaphore) {
    assertEquals(0, call(SEM_POST, semaphore));
  }

  @SuppressWarnings("restricted")
  private static MethodHandle link(String name, FunctionDescriptor type) {
    Linker linker = Linker.nativeLinker();
    return linker.downcallHandle(linker.defaultLookup().find(name).orElseThrow(), type);
  }

  private static int call(MethodHandle function, Object... arguments) {
    try {
      return (int) function.invokeWithArguments(arguments);
    } catch (Throwable t) {
      throw new AssertionError(t);
    }
  }
}
