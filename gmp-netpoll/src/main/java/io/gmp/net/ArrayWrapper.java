package io.gmp.net;

import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Wraps a stream's arrays in buffers, and allocates nothing for a reused one. Not thread-safe. */
final class ArrayWrapper {
  /** Weak, so that an idle connection does not keep the last array alive. */
  private @Nullable WeakReference<ByteBuffer> last;

  private @Nullable ByteBuffer oneByte;

  @SuppressWarnings({"ByteBufferBackingArray", "ReferenceEquality"})
  ByteBuffer wrap(byte[] bytes, int offset, int length) {
    ByteBuffer buffer = last == null ? null : last.get();
    if (buffer == null || buffer.array() != bytes) {
      buffer = ByteBuffer.wrap(bytes);
      last = new WeakReference<>(buffer);
    }
    return buffer.limit(offset + length).position(offset);
  }

  ByteBuffer oneByte() {
    if (oneByte == null) {
      oneByte = ByteBuffer.allocate(1);
    }
    return oneByte.clear();
  }
}
