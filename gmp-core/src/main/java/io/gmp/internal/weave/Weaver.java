package io.gmp.internal.weave;

import java.lang.classfile.Attributes;
import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassElement;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.MethodModel;
import java.lang.classfile.MethodTransform;
import java.lang.classfile.attribute.CodeAttribute;
import java.util.BitSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Adds safe points to a class file: the one transformer behind {@link Weave} and {@link Agent}.
 *
 * <p>It changes method bodies only. No member is added, so reflection, {@code serialVersionUID} and
 * a debugger's hot swap see the same class. It loads no class, and may be used by many threads.
 */
final class Weaver {
  static final ClassFile CLASS_FILES =
      ClassFile.of(
          // MethodWeaver moves the existing frames. Widening a jump would need a new frame.
          ClassFile.StackMapsOption.DROP_STACK_MAPS,
          ClassFile.ShortJumpsOption.FAIL_ON_SHORT_JUMPS);

  /**
   * The scheduler runs this code while it holds a P or a lock, where it must not yield. That
   * includes Spring Boot's class loader, which loads gmp's classes from an executable jar.
   */
  private static final List<String> NEVER_WOVEN =
      List.of(
          "java.", "jdk.", "sun.", "io.gmp.", "org.jctools.", "org.springframework.boot.loader.");

  private final PackageFilter filter;
  private final Consumer<String> warnings;

  Weaver(PackageFilter filter, Consumer<String> warnings) {
    this.filter = filter;
    this.warnings = warnings;
  }

  /** Returns whether the class with this binary name is one to weave. */
  boolean selects(String className) {
    for (String prefix : NEVER_WOVEN) {
      if (className.startsWith(prefix)) {
        return false;
      }
    }
    return filter.accepts(className);
  }

  /**
   * Returns the woven class file, or null if it stays as it is: because it is not selected, has
   * every safe point it needs, or cannot be woven. The last gives a warning.
   *
   * @param origin what to call the class in a warning
   */
  byte @Nullable [] weave(String origin, byte[] classFile) {
    try {
      ClassModel model = CLASS_FILES.parse(classFile);
      if (!selects(model.thisClass().asInternalName().replace('/', '.'))) {
        return null;
      }
      Map<MethodModel, CodeTransform> plan = plan(origin, model);
      if (plan.isEmpty()) {
        return null;
      }
      byte[] woven = CLASS_FILES.transformClass(model, (out, element) -> write(out, element, plan));
      FrameSizes.restore(model, woven);
      return woven;
    } catch (RuntimeException e) {
      // The API parses lazily, and reports a malformed class by more than one kind of exception.
      leftAlone(origin, e);
      return null;
    }
  }

  private Map<MethodModel, CodeTransform> plan(String origin, ClassModel model) {
    var plan = new IdentityHashMap<MethodModel, CodeTransform>();
    SafePointCall call = SafePointCall.forVersion(model.majorVersion());
    for (MethodModel method : model.methods()) {
      CodeAttribute code = method.findAttribute(Attributes.code()).orElse(null);
      if (code == null) {
        continue;
      }
      BitSet points = Placement.of(method, code);
      if (points.isEmpty()) {
        continue;
      }
      var weaver = new MethodWeaver(code, points, call);
      String obstacle = weaver.obstacle();
      if (obstacle == null) {
        plan.put(method, weaver);
      } else {
        leftAlone("method " + method.methodName().stringValue() + " of " + origin, obstacle);
      }
    }
    return plan;
  }

  private static void write(
      ClassBuilder out, ClassElement element, Map<MethodModel, CodeTransform> plan) {
    if (element instanceof MethodModel method && plan.containsKey(method)) {
      out.transformMethod(method, MethodTransform.transformingCode(plan.get(method)));
    } else {
      out.with(element);
    }
  }

  void leftAlone(String what, Throwable cause) {
    // The API appends a disassembly to some messages.
    leftAlone(what, cause.toString().lines().findFirst().orElseThrow());
  }

  /** Warns that something stays unwoven. */
  void leftAlone(String what, String reason) {
    warn(what + " is not woven: " + reason);
  }

  /** Keeps the warning to one line: names from class files and jars may hold any character. */
  void warn(String warning) {
    warnings.accept(warning.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", "?"));
  }
}
