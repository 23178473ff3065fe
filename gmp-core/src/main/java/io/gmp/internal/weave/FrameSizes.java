package io.gmp.internal.weave;

import java.lang.classfile.Attribute;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassModel;
import java.lang.classfile.MethodModel;
import java.lang.classfile.attribute.CodeAttribute;
import java.lang.classfile.constantpool.PoolEntry;
import java.nio.ByteBuffer;

/**
 * Restores the original {@code max_stack} and {@code max_locals} of woven methods.
 *
 * <p>The ClassFile API recomputes them from the reachable instructions, and offers no way to set
 * them. Its result is too small for a method whose stack map frames, debug tables or dead code name
 * a slot that nothing else touches, and the JVM would reject the class.
 */
final class FrameSizes {
  private static final int MAGIC_AND_VERSION = 8;
  private static final int FLAGS_AND_TWO_INDICES = 6;
  private static final int ATTRIBUTE_HEADER = 6;

  private final ByteBuffer bytes;

  private FrameSizes(byte[] classFile) {
    bytes = ByteBuffer.wrap(classFile);
  }

  static void restore(ClassModel original, byte[] woven) {
    var walk = new FrameSizes(woven);
    walk.skipToMethods();
    var originals = original.methods().iterator();
    for (MethodModel method : Weaver.CLASS_FILES.parse(woven).methods()) {
      walk.restore(originals.next(), method);
    }
  }

  private void restore(MethodModel original, MethodModel woven) {
    skip(FLAGS_AND_TWO_INDICES + Short.BYTES);
    for (Attribute<?> attribute : woven.attributes()) {
      if (attribute instanceof CodeAttribute) {
        CodeAttribute code = original.findAttribute(Attributes.code()).orElseThrow();
        int body = bytes.position() + ATTRIBUTE_HEADER;
        bytes.putChar(body, (char) code.maxStack());
        bytes.putChar(body + Short.BYTES, (char) code.maxLocals());
      }
      skipAttribute();
    }
  }

  private void skipToMethods() {
    skip(MAGIC_AND_VERSION);
    int slots = bytes.getChar() - 1;
    while (slots > 0) {
      slots -= skipConstant();
    }
    skip(FLAGS_AND_TWO_INDICES);
    skip(bytes.getChar() * Short.BYTES); // The interfaces.
    for (int fields = bytes.getChar(); fields > 0; fields--) {
      skip(FLAGS_AND_TWO_INDICES);
      for (int attributes = bytes.getChar(); attributes > 0; attributes--) {
        skipAttribute();
      }
    }
    skip(Short.BYTES); // The number of methods.
  }

  /** Returns the number of pool slots that the constant takes. */
  private int skipConstant() {
    int tag = bytes.get();
    skip(
        switch (tag) {
          case PoolEntry.TAG_UTF8 -> bytes.getChar();
          case PoolEntry.TAG_CLASS, PoolEntry.TAG_STRING, PoolEntry.TAG_METHOD_TYPE -> 2;
          case PoolEntry.TAG_MODULE, PoolEntry.TAG_PACKAGE -> 2;
          case PoolEntry.TAG_METHOD_HANDLE -> 3;
          case PoolEntry.TAG_LONG, PoolEntry.TAG_DOUBLE -> 8;
          default -> 4;
        });
    return tag == PoolEntry.TAG_LONG || tag == PoolEntry.TAG_DOUBLE ? 2 : 1;
  }

  private void skipAttribute() {
    skip(Short.BYTES);
    skip(bytes.getInt());
  }

  private void skip(int count) {
    bytes.position(bytes.position() + count);
  }
}
