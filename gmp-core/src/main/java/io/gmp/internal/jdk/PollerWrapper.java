package io.gmp.internal.jdk;

import static java.lang.constant.ConstantDescs.CD_String;
import static java.lang.constant.ConstantDescs.CD_boolean;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_void;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.IntBinaryOperator;

/**
 * Defines and instantiates the subclass of the JDK's poller that {@link SocketHook} needs. In
 * source it would read:
 *
 * <pre>{@code
 * final class CarrierPoller1 extends Poller {
 *   Poller original;
 *   int request;
 *
 *   void implRegister(int fd) {
 *     if (!(carrier() instanceof IntBinaryOperator c) || c.applyAsInt(request, fd) == 0) {
 *       original.implRegister(fd);
 *     }
 *   }
 *   // implDeregister does the same with -request. poll, fdVal and toString only delegate.
 * }
 * }</pre>
 */
final class PollerWrapper {
  /** Every copy of gmp shares the class, so a change to its contract needs a new name. */
  private static final String NAME = "sun.nio.ch.CarrierPoller1";

  private static final ClassDesc SELF = ClassDesc.of(NAME);
  private static final ClassDesc POLLER = ClassDesc.of(SocketHook.POLLER);
  private static final ClassDesc CARRIER = ClassDesc.of(IntBinaryOperator.class.getName());
  private static final ClassDesc ACCESS = ClassDesc.of("jdk.internal.access.JavaLangAccess");
  private static final ClassDesc SECRETS = ClassDesc.of("jdk.internal.access.SharedSecrets");
  private static final ClassDesc THREAD = ClassDesc.of(Thread.class.getName());

  /** The methods that the wrapper implements, as JDK 25 declares them. */
  private static final Set<String> ABSTRACT_METHODS =
      Set.of("implRegister(I)V", "implDeregister(IZ)V", "poll(I)I");

  private final Class<?> poller = Lookups.type(SocketHook.POLLER);
  private final Lookups pollerMembers = Lookups.in(SocketHook.POLLER);
  private final Class<?> type;

  PollerWrapper() throws ReflectiveOperationException {
    Set<String> found = new HashSet<>();
    for (Method method : poller.getDeclaredMethods()) {
      if (Modifier.isAbstract(method.getModifiers())) {
        MethodType signature =
            MethodType.methodType(method.getReturnType(), method.getParameterTypes());
        found.add(method.getName().concat(signature.toMethodDescriptorString()));
      }
    }
    if (!found.equals(ABSTRACT_METHODS)) {
      throw new NoSuchMethodException("the JDK's poller has " + found);
    }
    type = findOrDefine();
  }

  private Class<?> findOrDefine() throws ReflectiveOperationException {
    try {
      return Lookups.type(NAME);
    } catch (ClassNotFoundException notYet) {
      return pollerMembers.define(ClassFile.of().build(SELF, PollerWrapper::build));
    }
  }

  /** Returns a wrapper that shares the table of {@code original}, or that itself if it is one. */
  Object around(Object original, int request) throws Throwable {
    if (type.isInstance(original)) {
      return original;
    }
    Lookups members = Lookups.in(NAME);
    Object wrapper = members.newInstance(poller, original);
    members.field("request", int.class).set(wrapper, request);
    pollerMembers.setFinal(wrapper, "map", tableOf(original));
    VarHandle.releaseFence(); // The JDK reads its pollers plainly.
    return wrapper;
  }

  @SuppressWarnings("unchecked")
  Map<Integer, Thread> tableOf(Object instance) throws ReflectiveOperationException {
    return (Map<Integer, Thread>) pollerMembers.field("map", Map.class).get(instance);
  }

  private static void build(ClassBuilder type) {
    type.withFlags(ClassFile.ACC_PUBLIC | ClassFile.ACC_FINAL).withSuperclass(POLLER);
    type.withField("original", POLLER, 0).withField("request", CD_int, 0);
    type.withMethodBody(
        INIT_NAME,
        MethodTypeDesc.of(CD_void, POLLER),
        0,
        code -> {
          code.aload(0).invokespecial(POLLER, INIT_NAME, MTD_void);
          code.aload(0).aload(1).putfield(SELF, "original", POLLER).return_();
        });
    offerToCarrier(type, "implRegister", MethodTypeDesc.of(CD_void, CD_int), 1);
    offerToCarrier(type, "implDeregister", MethodTypeDesc.of(CD_void, CD_int, CD_boolean), -1);
    delegate(type, "poll", MethodTypeDesc.of(CD_int, CD_int));
    delegate(type, "fdVal", MethodTypeDesc.of(CD_int));
    delegate(type, "toString", MethodTypeDesc.of(CD_String));
  }

  private static void offerToCarrier(
      ClassBuilder type, String name, MethodTypeDesc signature, int sign) {
    type.withMethodBody(
        name,
        signature,
        ClassFile.ACC_PUBLIC,
        code -> {
          int carrier = code.allocateLocal(TypeKind.REFERENCE);
          Label declined = code.newLabel();
          code.invokestatic(SECRETS, "getJavaLangAccess", MethodTypeDesc.of(ACCESS))
              .invokeinterface(ACCESS, "currentCarrierThread", MethodTypeDesc.of(THREAD))
              .astore(carrier);
          code.aload(carrier).instanceOf(CARRIER).ifeq(declined);
          code.aload(carrier).checkcast(CARRIER);
          code.aload(0).getfield(SELF, "request", CD_int).loadConstant(sign).imul().iload(1);
          code.invokeinterface(CARRIER, "applyAsInt", MethodTypeDesc.of(CD_int, CD_int, CD_int));
          code.ifeq(declined).return_().labelBinding(declined);
          callOriginal(code, name, signature);
        });
  }

  private static void delegate(ClassBuilder type, String name, MethodTypeDesc signature) {
    type.withMethodBody(
        name, signature, ClassFile.ACC_PUBLIC, code -> callOriginal(code, name, signature));
  }

  /** Every parameter is an int or a boolean. */
  private static void callOriginal(CodeBuilder code, String name, MethodTypeDesc signature) {
    code.aload(0).getfield(SELF, "original", POLLER);
    for (int slot = 1; slot <= signature.parameterCount(); slot++) {
      code.iload(slot);
    }
    code.invokevirtual(POLLER, name, signature).return_(TypeKind.from(signature.returnType()));
  }
}
