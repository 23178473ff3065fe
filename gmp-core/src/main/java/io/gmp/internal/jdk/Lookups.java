package io.gmp.internal.jdk;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.stream.Stream;

/**
 * Finds private members of {@code java.base}, with no JVM flag.
 *
 * <p>A package that is open to gmp is entered the supported way. Otherwise {@code
 * ReflectionFactory}, which serialization libraries rely on, hands out {@code Lookup}'s own
 * constructor. Every handle is erased to public types, so that callers can invoke it exactly.
 */
final class Lookups {
  private final Class<?> target;
  private final Lookup lookup;

  private Lookups(Class<?> target) throws ReflectiveOperationException {
    this.target = target;
    this.lookup =
        target.getModule().isOpen(target.getPackageName(), Lookups.class.getModule())
            ? MethodHandles.privateLookupIn(target, MethodHandles.lookup())
            : construct(target);
  }

  static Lookups in(String className) throws ReflectiveOperationException {
    return new Lookups(type(className));
  }

  static Lookups in(Class<?> type) throws ReflectiveOperationException {
    return new Lookups(type);
  }

  Class<?> target() {
    return target;
  }

  static Class<?> type(String className) throws ClassNotFoundException {
    return Class.forName(className, false, null);
  }

  private static Lookup construct(Class<?> target) throws ReflectiveOperationException {
    Class<?> factory = type("sun.reflect.ReflectionFactory");
    Object instance = factory.getMethod("getReflectionFactory").invoke(null);
    Constructor<?> constructor =
        (Constructor<?>)
            factory
                .getMethod("newConstructorForSerialization", Class.class, Constructor.class)
                .invoke(instance, Lookup.class, Lookup.class.getDeclaredConstructor(Class.class));
    return (Lookup) constructor.newInstance(target);
  }

  MethodHandle staticMethod(String name, Class<?> result) throws ReflectiveOperationException {
    return lookup.findStatic(target, name, MethodType.methodType(result));
  }

  /** Returns a {@code ()type} handle. */
  MethodHandle staticGetter(String name, Class<?> type) throws ReflectiveOperationException {
    return lookup.findStaticGetter(target, name, type);
  }

  Object staticValue(String name, Class<?> type) throws ReflectiveOperationException {
    return staticField(name, type).get();
  }

  int constant(String name) throws ReflectiveOperationException {
    return (int) staticField(name, int.class).get();
  }

  VarHandle staticField(String name, Class<?> type) throws ReflectiveOperationException {
    return lookup.findStaticVarHandle(target, name, type);
  }

  /** Calls the constructor that has one parameter. */
  Object newInstance(Class<?> parameter, Object argument) throws ReflectiveOperationException {
    MethodHandle constructor =
        lookup.findConstructor(target, MethodType.methodType(void.class, parameter));
    try {
      return constructor.invoke(argument);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  /**
   * Returns the class {@code name} of the target's package, first defining it as a copy of {@code
   * template} if it does not exist. The template must not mention its own type in a signature.
   */
  Lookups defineCopy(Class<?> template, String name)
      throws ReflectiveOperationException, IOException {
    try {
      return in(name);
    } catch (ClassNotFoundException notYet) {
      String file = "/".concat(template.getName().replace('.', '/')).concat(".class");
      try (InputStream in = requireNonNull(template.getResourceAsStream(file), file)) {
        String renamed =
            new String(in.readAllBytes(), ISO_8859_1)
                .replace(asConstant(template.getName()), asConstant(name));
        return new Lookups(lookup.defineClass(renamed.getBytes(ISO_8859_1)));
      }
    }
  }

  /** Returns a short ASCII class name as a class file's constant pool holds it, a char a byte. */
  private static String asConstant(String className) {
    return new String(new char[] {0, (char) className.length()})
        .concat(className.replace('.', '/'));
  }

  /** Returns a {@code (parameters)Thread} handle. */
  MethodHandle threadConstructor(Class<?>... parameters) throws ReflectiveOperationException {
    return lookup
        .findConstructor(target, MethodType.methodType(void.class, parameters))
        .asType(MethodType.methodType(Thread.class, parameters));
  }

  /** Defines a class in the target's package. */
  Class<?> define(byte[] classFile) throws IllegalAccessException {
    return lookup.defineClass(classFile);
  }

  /** Writes a final field that the JIT does not treat as a constant. */
  void setFinal(Object instance, String name, Object value) throws Throwable {
    Lookups unsafe = in("jdk.internal.misc.Unsafe");
    Object u = unsafe.erasedMethod("getUnsafe").invoke();
    long offset =
        (long)
            unsafe
                .erasedMethod("objectFieldOffset", Class.class, String.class)
                .invoke(u, target, name);
    unsafe
        .erasedMethod("putReferenceVolatile", Object.class, long.class, Object.class)
        .invoke(u, instance, offset, value);
  }

  /** Returns a {@code ()boolean} handle that says whether the target is yet to be initialised. */
  MethodHandle isUninitialized() throws Throwable {
    Lookups unsafe = in("jdk.internal.misc.Unsafe");
    Object u = unsafe.erasedMethod("getUnsafe").invoke();
    return MethodHandles.insertArguments(
        unsafe.erasedMethod("shouldBeInitialized", Class.class), 0, u, target);
  }

  /** Unlike a method handle, this one makes the JVM generate no class at start-up. */
  VarHandle field(String name, Class<?> type) throws ReflectiveOperationException {
    return lookup.findVarHandle(target, name, type);
  }

  /** Returns the name of the one field that has this type. */
  String onlyFieldOf(Class<?> type) throws NoSuchFieldException {
    List<Field> fields =
        Stream.of(target.getDeclaredFields()).filter(field -> field.getType() == type).toList();
    if (fields.size() != 1) {
      throw new NoSuchFieldException(target.getName() + " has not just one " + type.getName());
    }
    return fields.getFirst().getName();
  }

  /** Returns an {@code (Object)Object} handle. */
  MethodHandle erasedGetter(String name) throws ReflectiveOperationException {
    MethodHandle getter = lookup.unreflectGetter(target.getDeclaredField(name));
    return getter.asType(getter.type().erase());
  }

  /** Returns an erased handle that writes a final field. Compiled code may keep the old value. */
  MethodHandle finalSetter(String name) throws ReflectiveOperationException {
    Lookup trusted = (Lookup) in(Lookup.class).staticValue("IMPL_LOOKUP", Lookup.class);
    Field field = target.getDeclaredField(name);
    MethodHandle setter =
        Modifier.isStatic(field.getModifiers())
            ? trusted.findStaticSetter(target, name, field.getType())
            : trusted.findSetter(target, name, field.getType());
    return setter.asType(setter.type().erase());
  }

  /** Returns a handle in whose type every class is {@code Object}; a receiver comes first. */
  MethodHandle erasedMethod(String name, Class<?>... parameters)
      throws ReflectiveOperationException {
    MethodHandle method = lookup.unreflect(target.getDeclaredMethod(name, parameters));
    return method.asType(method.type().erase());
  }

  /** Returns the error for a JDK whose internals are not what gmp expects. */
  static LinkageError unsupported(Throwable cause) {
    return new LinkageError(
        "gmp cannot schedule virtual threads on this JDK ("
            + System.getProperty("java.vendor")
            + " "
            + Runtime.version()
            + "): "
            + cause
            + ". Try --add-opens java.base/java.lang=TARGET and --add-opens"
            + " java.base/jdk.internal.vm=TARGET, where TARGET is ALL-UNNAMED on the class path"
            + " and io.gmp on the module path, or run on a current update of JDK 21 or 25.",
        cause);
  }

  /** Passes on what an exact invocation threw; none of the targets has a checked exception. */
  static RuntimeException unchecked(Throwable thrown) {
    if (thrown instanceof Error error) {
      throw error;
    }
    return thrown instanceof RuntimeException e ? e : new IllegalStateException(thrown);
  }
}
