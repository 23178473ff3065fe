package io.gmp.internal.jdk;

import java.lang.invoke.VarHandle;

/** How much heap an unmounted virtual thread keeps for its frames. That never shrinks by itself. */
public final class StackSize {
  private static final VarHandle CONTINUATION;
  private static final VarHandle CHUNK;
  private static final VarHandle WORDS;

  static {
    try {
      String continuation = "jdk.internal.vm.Continuation";
      String chunk = "jdk.internal.vm.StackChunk";
      CONTINUATION =
          Lookups.in("java.lang.VirtualThread").field("cont", Lookups.type(continuation));
      CHUNK = Lookups.in(continuation).field("tail", Lookups.type(chunk));
      WORDS = Lookups.in(chunk).field("size", int.class);
    } catch (ReflectiveOperationException | RuntimeException e) {
      throw Lookups.unsupported(e);
    }
  }

  private StackSize() {}

  /** Returns the bytes of the newest chunk, which is the only one once the frames are few. */
  public static long of(Thread thread) {
    Object chunk = (Object) CHUNK.get((Object) CONTINUATION.get(thread));
    return chunk == null ? 0 : (long) Long.BYTES * (int) WORDS.get(chunk);
  }
}
