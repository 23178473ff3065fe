package io.gmp.internal.weave;

import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.constant.ConstantDescs.CD_CallSite;
import static java.lang.constant.ConstantDescs.CD_Class;
import static java.lang.constant.ConstantDescs.CD_MethodHandles_Lookup;
import static java.lang.constant.ConstantDescs.CD_MethodType;
import static java.lang.constant.ConstantDescs.CD_String;
import static java.lang.constant.ConstantDescs.CD_void;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.CallSite;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.Arrays;

/** Runs woven classes against a stand-in for {@code io.gmp.SafePoints} that counts its calls. */
public final class Sandbox extends ClassLoader {
  private static final byte[] STAND_IN = standIn();

  int polls;
  Runnable onPoll = () -> {};

  Sandbox() {
    super(Sandbox.class.getClassLoader());
    define(STAND_IN);
  }

  Class<?> define(byte[] classFile) {
    return defineClass(null, classFile, 0, classFile.length);
  }

  /** Calls the public static method of that name. */
  static Object call(Class<?> owner, String name, Object... args)
      throws ReflectiveOperationException {
    Method method =
        Arrays.stream(owner.getMethods())
            .filter(each -> each.getName().equals(name))
            .findFirst()
            .orElseThrow();
    return method.invoke(null, args);
  }

  public static void poll(Class<?> standIn) {
    var sandbox = (Sandbox) standIn.getClassLoader();
    sandbox.polls++;
    sandbox.onPoll.run();
  }

  public static CallSite link(Class<?> standIn) throws ReflectiveOperationException {
    return new ConstantCallSite(
        MethodHandles.lookup().findStatic(standIn, "poll", MethodType.methodType(void.class)));
  }

  private static byte[] standIn() {
    ClassDesc self = ClassDesc.of("io.gmp.SafePoints");
    ClassDesc sandbox = ClassDesc.of(Sandbox.class.getName());
    return ClassFile.of()
        .build(
            self,
            type ->
                type.withMethodBody(
                        "poll",
                        MTD_void,
                        ACC_PUBLIC | ACC_STATIC,
                        code ->
                            code.ldc(self)
                                .invokestatic(sandbox, "poll", MethodTypeDesc.of(CD_void, CD_Class))
                                .return_())
                    .withMethodBody(
                        "bootstrap",
                        MethodTypeDesc.of(
                            CD_CallSite, CD_MethodHandles_Lookup, CD_String, CD_MethodType),
                        ACC_PUBLIC | ACC_STATIC,
                        code ->
                            code.ldc(self)
                                .invokestatic(
                                    sandbox, "link", MethodTypeDesc.of(CD_CallSite, CD_Class))
                                .areturn()));
  }
}
