package io.gmp.internal.weave;

import static java.lang.constant.ConstantDescs.CD_CallSite;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Instruction;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.DynamicCallSiteDesc;

/**
 * The one instruction that a safe point is. It has no branch and touches neither the operand stack
 * nor a local, so it fits before any instruction and needs no stack map frame of its own.
 */
enum SafePointCall {
  /** The JIT inlines this at any depth, so that a disarmed one compiles to nothing. */
  DYNAMIC(5),

  /** For class files from before Java 7, which may not hold an {@code invokedynamic}. */
  STATIC(3);

  /** The class that woven code links to. */
  static final String OWNER_NAME = "io.gmp.SafePoints";

  private static final ClassDesc OWNER = ClassDesc.of(OWNER_NAME);
  private static final String NAME = "poll";
  private static final DynamicCallSiteDesc SITE =
      DynamicCallSiteDesc.of(
          ConstantDescs.ofCallsiteBootstrap(OWNER, "bootstrap", CD_CallSite), NAME, MTD_void);

  final int sizeInBytes;

  SafePointCall(int sizeInBytes) {
    this.sizeInBytes = sizeInBytes;
  }

  static SafePointCall forVersion(int majorVersion) {
    return majorVersion >= ClassFile.JAVA_7_VERSION ? DYNAMIC : STATIC;
  }

  static boolean matches(Instruction instruction) {
    return switch (instruction) {
      case InvokeInstruction call -> call.name().equalsString(NAME) && call.owner().matches(OWNER);
      case InvokeDynamicInstruction call ->
          call.name().equalsString(NAME) && call.bootstrapMethod().owner().equals(OWNER);
      default -> false;
    };
  }

  void emit(CodeBuilder code) {
    switch (this) {
      case DYNAMIC -> code.invokedynamic(SITE);
      case STATIC -> code.invokestatic(OWNER, NAME, MTD_void);
    }
  }
}
