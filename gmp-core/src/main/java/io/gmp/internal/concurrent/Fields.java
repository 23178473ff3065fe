package io.gmp.internal.concurrent;

import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.VarHandle;

/** Finds the {@link VarHandle}s of a class's own fields, and initialises classes ahead of use. */
public final class Fields {
  private Fields() {}

  /** Returns the handle of a field declared by {@code lookup}'s class. */
  public static VarHandle handle(Lookup lookup, String name, Class<?> type) {
    try {
      return lookup.findVarHandle(lookup.lookupClass(), name, type);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(name, e);
    }
  }

  /** Initialises classes that {@code lookup} can access. */
  public static void initialize(Lookup lookup, Class<?>... classes) {
    try {
      for (Class<?> type : classes) {
        lookup.ensureInitialized(type);
      }
    } catch (IllegalAccessException e) {
      throw new LinkageError("cannot initialise the engine", e);
    }
  }
}
