package io.gmp.internal.weave;

import java.lang.classfile.Attribute;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.Instruction;
import java.lang.classfile.Label;
import java.lang.classfile.attribute.CodeAttribute;
import java.lang.classfile.attribute.RuntimeInvisibleTypeAnnotationsAttribute;
import java.lang.classfile.attribute.RuntimeVisibleTypeAnnotationsAttribute;
import java.lang.classfile.attribute.StackMapFrameInfo;
import java.lang.classfile.attribute.StackMapFrameInfo.UninitializedVerificationTypeInfo;
import java.lang.classfile.attribute.StackMapFrameInfo.VerificationTypeInfo;
import java.lang.classfile.attribute.StackMapTableAttribute;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.DiscontinuedInstruction.JsrInstruction;
import java.lang.classfile.instruction.LookupSwitchInstruction;
import java.lang.classfile.instruction.NewObjectInstruction;
import java.lang.classfile.instruction.TableSwitchInstruction;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites one method with its safe points.
 *
 * <p>A safe point goes after the labels of the instruction it precedes, and so shares that
 * instruction's stack map frame, exception handlers and line. The compiler's frames therefore stay
 * valid and are only moved. Computing them anew would need the class hierarchy, which an agent may
 * not load and a build may not have.
 */
final class MethodWeaver implements CodeTransform {
  private static final int MAX_CODE_LENGTH = 65_535;

  /** HotSpot's HugeMethodLimit: a longer method is never compiled. */
  private static final int MAX_COMPILED_LENGTH = 8_000;

  private static final int MAX_SWITCH_PADDING = 3;

  private final CodeAttribute code;
  private final BitSet points;
  private final SafePointCall call;

  /** A label for each {@code new}, by its old offset. Frames use it for an uninitialised object. */
  private final Map<Integer, Label> allocations = new HashMap<>();

  private int switches;
  private int longestShortJump;

  /** The old offset of the next instruction to be written. */
  private int offset;

  MethodWeaver(CodeAttribute code, BitSet points, SafePointCall call) {
    this.code = code;
    this.points = points;
    this.call = call;
    int at = 0;
    for (CodeElement element : code) {
      if (element instanceof Instruction instruction) {
        measure(at, instruction);
        at += instruction.sizeInBytes();
      }
    }
  }

  private void measure(int at, Instruction instruction) {
    switch (instruction) {
      case BranchInstruction jump -> measureJump(at, jump, jump.target());
      case JsrInstruction jump -> measureJump(at, jump, jump.target());
      case TableSwitchInstruction table -> switches++;
      case LookupSwitchInstruction lookup -> switches++;
      default -> {}
    }
  }

  private void measureJump(int at, Instruction jump, Label target) {
    boolean isShort = jump.sizeInBytes() == 3;
    if (isShort) {
      longestShortJump = Math.max(longestShortJump, Math.abs(code.labelToBci(target) - at));
    }
  }

  /** Returns why the method is better left as it is, or null if it can be woven. */
  @Nullable String obstacle() {
    int growth = points.cardinality() * call.sizeInBytes + switches * MAX_SWITCH_PADDING;
    int length = code.codeLength();
    if (length + growth > MAX_CODE_LENGTH) {
      return "it would outgrow the 64 KB that a method may have";
    }
    if (length <= MAX_COMPILED_LENGTH && length + growth > MAX_COMPILED_LENGTH) {
      return "it would outgrow the 8,000 bytes that the JIT compiles";
    }
    if (longestShortJump + growth > Short.MAX_VALUE) {
      return "a jump in it would outgrow its 32 KB reach";
    }
    return null;
  }

  @Override
  public void accept(CodeBuilder out, CodeElement element) {
    if (element instanceof Instruction instruction) {
      if (points.get(offset)) {
        call.emit(out);
      }
      if (instruction instanceof NewObjectInstruction) {
        allocations.put(offset, out.newBoundLabel());
      }
      offset += instruction.sizeInBytes();
    }
    out.with(element);
  }

  /** Copies the attributes that hold offsets, which the API does not pass to {@link #accept}. */
  @Override
  public void atEnd(CodeBuilder out) {
    for (Attribute<?> attribute : code.attributes()) {
      switch (attribute) {
        case StackMapTableAttribute frames -> out.with(moved(frames));
        case RuntimeVisibleTypeAnnotationsAttribute types ->
            out.with(RuntimeVisibleTypeAnnotationsAttribute.of(types.annotations()));
        case RuntimeInvisibleTypeAnnotationsAttribute types ->
            out.with(RuntimeInvisibleTypeAnnotationsAttribute.of(types.annotations()));
        default -> {}
      }
    }
  }

  private StackMapTableAttribute moved(StackMapTableAttribute table) {
    var frames = new ArrayList<StackMapFrameInfo>();
    for (StackMapFrameInfo frame : table.entries()) {
      frames.add(StackMapFrameInfo.of(frame.target(), moved(frame.locals()), moved(frame.stack())));
    }
    return StackMapTableAttribute.of(frames);
  }

  private List<VerificationTypeInfo> moved(List<VerificationTypeInfo> types) {
    var moved = new ArrayList<>(types);
    for (int i = 0; i < moved.size(); i++) {
      if (moved.get(i) instanceof UninitializedVerificationTypeInfo uninitialized) {
        Label old = uninitialized.newTarget();
        Label allocation = allocations.getOrDefault(code.labelToBci(old), old);
        moved.set(i, UninitializedVerificationTypeInfo.of(allocation));
      }
    }
    return moved;
  }
}
