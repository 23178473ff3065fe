package io.gmp.internal.concurrent;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;

/**
 * A flag that costs nothing to read, if it is held in a static final field. The compilers treat a
 * call site's target as a constant, so a test and its dead branch compile to nothing, and a change
 * throws that code away. Unlike a {@code SwitchPoint} it can go both ways, and is cheap to make.
 */
public final class CompiledFlag extends MutableCallSite {
  // Compared, never called.
  private static final MethodHandle OFF = marker("onSpinWait");
  private static final MethodHandle ON = marker("yield");

  /** Creates a flag that is off. */
  public CompiledFlag() {
    super(OFF);
  }

  private static MethodHandle marker(String name) {
    try {
      return MethodHandles.lookup()
          .findStatic(Thread.class, name, MethodType.methodType(void.class));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(name, e);
    }
  }

  /** Returns whether the flag is on. */
  @SuppressWarnings("ReferenceEquality")
  public boolean isOn() {
    return getTarget() != OFF;
  }

  /** Changes the flag for every thread. A change is expensive; setting the same value is free. */
  public void set(boolean on) {
    if (on != isOn()) {
      setTarget(on ? ON : OFF);
      syncAll(new MutableCallSite[] {this});
    }
  }
}
