package io.gmp.apps;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.Go;
import io.gmp.Scheduler;
import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.FieldModel;
import java.lang.classfile.MethodModel;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a user sees on a JDK that gmp cannot run on. Each test really breaks one. */
class UnsupportedJdkTest {
  private static final String WITHOUT_REFLECTION_FACTORY =
      "--limit-modules=java.base,java.management";
  private static final String JDK = System.getProperty("java.vendor") + " " + Runtime.version();
  private static final int USES = 4;

  @TempDir Path patch;

  /** Prints a line for each of several ways into gmp. */
  static final class User {
    public static void main(String[] args) throws Exception {
      use(() -> Go.async(() -> "ran").await());
      use(() -> Go.async(() -> "ran").await());
      use(() -> Go.scheduler().newExecutor().submit(() -> "ran").get());
      use(() -> Scheduler.builder().build().call(() -> "ran"));
    }

    private static void use(Callable<String> use) throws Exception {
      try {
        System.out.println(use.call());
      } catch (NoClassDefFoundError e) {
        System.out.println(e.getCause()); // The JVM's record of why the class failed before.
      } catch (LinkageError e) {
        System.out.println(e);
      }
    }
  }

  @Test
  void noWayIn() throws Exception {
    assertEveryUseExplains("ReflectionFactory", WITHOUT_REFLECTION_FACTORY);
  }

  @Test
  void theAdviceWorks() throws Exception {
    String output =
        ChildJvm.run(
            List.of(
                WITHOUT_REFLECTION_FACTORY,
                "--add-opens=java.base/java.lang=ALL-UNNAMED",
                "--add-opens=java.base/jdk.internal.vm=ALL-UNNAMED"),
            User.class);
    assertEquals(List.of("ran", "ran", "ran", "ran"), output.lines().toList());
  }

  @Test
  void aMissingState() throws Exception {
    ClassTransform withoutYielded =
        ClassTransform.dropping(
            element ->
                element instanceof FieldModel field && field.fieldName().equalsString("YIELDED"));
    assertEveryUseExplains("YIELDED", patch("java/lang/VirtualThread", withoutYielded));
  }

  @Test
  void aMissingMethodThatOnlyAMountedThreadUses() throws Exception {
    assertEveryUseExplains("popAll", patch("jdk/internal/vm/StackableScope", without("popAll")));
  }

  @Test
  void differentBehaviour() throws Exception {
    ClassTransform yieldDoesNothing =
        (type, element) -> {
          if (element instanceof MethodModel method && isNamed(method, "tryYield")) {
            int flags = method.flags().flagsMask();
            type.withMethodBody(
                method.methodName(), method.methodType(), flags, CodeBuilder::return_);
          } else {
            type.with(element);
          }
        };
    assertEveryUseExplains("yield", patch("java/lang/VirtualThread", yieldDoesNothing));
  }

  private static void assertEveryUseExplains(String cause, String flag) throws Exception {
    String output = ChildJvm.run(List.of(flag), User.class);
    List<String> lines = output.lines().toList();
    assertEquals(USES, lines.size(), output);
    for (String line : lines) {
      for (String part :
          List.of(
              "java.lang.LinkageError: gmp cannot",
              JDK,
              cause,
              "--add-opens java.base/java.lang=",
              "--add-opens java.base/jdk.internal.vm=")) {
        assertTrue(line.contains(part), () -> "no " + part + " in:\n" + output);
      }
    }
  }

  private static ClassTransform without(String name) {
    return ClassTransform.dropping(
        element -> element instanceof MethodModel method && isNamed(method, name));
  }

  private static boolean isNamed(MethodModel method, String name) {
    return method.methodName().equalsString(name);
  }

  /** Returns the flag that puts a changed class into {@code java.base}. */
  private String patch(String className, ClassTransform change) throws IOException {
    Path original = Path.of(URI.create("jrt:/java.base/" + className + ".class"));
    Path changed = patch.resolve(className + ".class");
    Files.createDirectories(changed.getParent());
    Files.write(changed, ClassFile.of().transformClass(ClassFile.of().parse(original), change));
    return "--patch-module=java.base=" + patch;
  }
}
