package io.gmp.internal.weave;

import static java.lang.constant.ConstantDescs.CLASS_INIT_NAME;
import static java.lang.constant.ConstantDescs.INIT_NAME;

import java.lang.classfile.CodeElement;
import java.lang.classfile.Instruction;
import java.lang.classfile.Label;
import java.lang.classfile.MethodModel;
import java.lang.classfile.Opcode;
import java.lang.classfile.attribute.CodeAttribute;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.DiscontinuedInstruction.JsrInstruction;
import java.lang.classfile.instruction.ExceptionCatch;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LookupSwitchInstruction;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.classfile.instruction.TableSwitchInstruction;
import java.lang.reflect.AccessFlag;
import java.util.BitSet;
import java.util.List;

/**
 * Decides where one method needs safe points, so that no cycle in a program avoids them.
 *
 * <p>A cycle inside a method has an edge that leads backwards: a jump, a switch case or a throw.
 * The safe point goes at that edge's target, so a loop with many back edges needs only one. A
 * recursive cycle enters a method that makes calls, so each such method gets one at its entry.
 */
final class Placement {
  private final CodeAttribute code;

  /** The instructions by offset; null at an offset where none starts. */
  private final Instruction[] instructions;

  private final BitSet points = new BitSet();

  private Placement(CodeAttribute code) {
    this.code = code;
    this.instructions = new Instruction[code.codeLength()];
  }

  /** Returns the offsets of the instructions that need a safe point before them and have none. */
  static BitSet of(MethodModel method, CodeAttribute code) {
    if (method.methodName().equalsString(CLASS_INIT_NAME)) {
      return new BitSet(); // A class initialiser is pinned: it could not yield.
    }
    var placement = new Placement(code);
    boolean makesCalls = placement.markJumps();
    placement.markHandlers();
    // A bridge only forwards, to a method that has its own safe points.
    if (makesCalls && !method.flags().has(AccessFlag.BRIDGE)) {
      placement.points.set(0);
    }
    placement.dropExisting();
    return placement.points;
  }

  /** Marks where backward jumps land, and returns whether the method makes calls. */
  private boolean markJumps() {
    boolean makesCalls = false;
    int offset = 0;
    for (CodeElement element : code) {
      if (element instanceof Instruction instruction) {
        instructions[offset] = instruction;
        switch (instruction) {
          case BranchInstruction jump -> markIfBackward(offset, jump.target());
          case JsrInstruction jump -> markIfBackward(offset, jump.target());
          case TableSwitchInstruction s -> markSwitch(offset, s.cases(), s.defaultTarget());
          case LookupSwitchInstruction s -> markSwitch(offset, s.cases(), s.defaultTarget());
          default -> makesCalls |= isCall(instruction);
        }
        offset += instruction.sizeInBytes();
      }
    }
    return makesCalls;
  }

  private void markSwitch(int from, List<SwitchCase> cases, Label otherwise) {
    markIfBackward(from, otherwise);
    for (SwitchCase each : cases) {
      markIfBackward(from, each.target());
    }
  }

  private void markIfBackward(int from, Label target) {
    int to = code.labelToBci(target);
    if (to <= from) {
      points.set(to);
    }
  }

  /**
   * Marks handlers that can be reached by a throw from further down.
   *
   * <p>Compilers make the handlers of {@code finally} and {@code synchronized} cover their own
   * first instructions. A safe point among those could overflow the stack, and the handler would
   * then catch its own StackOverflowError for ever. So the safe point goes after them, and only if
   * the handler still covers that place.
   */
  private void markHandlers() {
    for (ExceptionCatch handler : code.exceptionHandlers()) {
      int offset = code.labelToBci(handler.handler());
      while (isHandlerPrologue(instructions[offset])) {
        offset += instructions[offset].sizeInBytes();
      }
      if (offset < code.labelToBci(handler.tryEnd())) {
        points.set(offset);
      }
    }
  }

  private static boolean isHandlerPrologue(Instruction instruction) {
    Opcode opcode = instruction.opcode();
    return switch (opcode.kind()) {
      case LOAD, STORE, STACK, NOP -> true;
      default -> opcode == Opcode.MONITOREXIT;
    };
  }

  private static boolean isCall(Instruction instruction) {
    return switch (instruction) {
      case InvokeInstruction call -> !isRootConstructor(call) && !SafePointCall.matches(call);
      case InvokeDynamicInstruction call -> !SafePointCall.matches(call);
      default -> false;
    };
  }

  /** The constructors of Object and Record are empty, so calling one does not count as a call. */
  private static boolean isRootConstructor(InvokeInstruction call) {
    return call.name().equalsString(INIT_NAME)
        && (call.owner().name().equalsString("java/lang/Object")
            || call.owner().name().equalsString("java/lang/Record"));
  }

  private void dropExisting() {
    for (int at = points.nextSetBit(0); at >= 0; at = points.nextSetBit(at + 1)) {
      if (SafePointCall.matches(instructions[at])) {
        points.clear(at);
      }
    }
  }
}
