package io.gmp.internal.weave;

import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.constant.ConstantDescs.MTD_void;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.ObjectStreamClass;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Instruction;
import java.lang.classfile.Label;
import java.lang.classfile.attribute.CodeAttribute;
import java.lang.classfile.instruction.DiscontinuedInstruction.JsrInstruction;
import java.lang.classfile.instruction.DiscontinuedInstruction.RetInstruction;
import java.lang.constant.ClassDesc;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WeaverTest {
  private static final String SHAPES =
      """
      import java.lang.annotation.*;
      public class Shapes implements java.io.Serializable, Comparable<Shapes> {
        @Target(ElementType.TYPE_USE) @interface Tag {}
        static final int[] TABLE = new int[5];
        static { for (int i = 0; i < 5; i++) TABLE[i] = Math.abs(i); }
        final int value;
        Shapes(int value) { this.value = value; }
        Shapes(long n) { int sum = 0; for (int i = 0; i < n; i++) sum += i; this(sum); }
        public int compareTo(Shapes other) { return 0; }

        public static int leaf(int n) { return n + 1; }
        public static int caller(int n) { return leaf(n) + leaf(n); }
        public static int whileLoop(int n) { int i = 0; while (i < n) i++; return i; }
        public static int doLoop(int n) { int i = 0; do i++; while (i < n); return i; }
        public static int continues(int n) {
          int i = 0;
          while (i++ < n) { if (i % 2 == 0) continue; if (i % 3 == 0) continue; n += 0; }
          return i;
        }
        public static int nested(int n) {
          int sum = 0;
          for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) sum++;
          return sum;
        }
        public static int recursion(int n) { return n == 0 ? 0 : 1 + recursion(n - 1); }
        public static int callAtLoopHead(int n) { while (true) if (leaf(n--) == 1) return n; }
        public static int beforeSuper(int n) { return new Shapes((long) n).value; }
        public static int newAtEntry(int n) { return new Shapes(n > 0 ? 1 : 2).value; }
        public static int unusedLocal(int n) {
          long unused;
          { int i = 0; while (i < n) n--; }
          int alsoUnused;
          long neverSet;
          return n;
        }
        public static int locked(int n) { synchronized (TABLE) { while (n > 0) n--; } return n; }
        public static int tryFinally(int n) {
          try { n = 100 / n; } catch (ArithmeticException e) { n = -1; } finally { n++; }
          return n;
        }
        public static int lambda(int n) {
          return java.util.stream.IntStream.range(0, n).map(i -> leaf(i)).sum();
        }
        public static int annotated(int n) { @Tag String s = new @Tag String("a"); return s.length(); }
        public static int line(int n) {
          for (int i = 0; i < n; i++) n--;
          return new Throwable().getStackTrace()[0].getLineNumber();
        }
      }
      """;

  private static byte[] shapes;

  private final List<String> warnings = new ArrayList<>();
  private final Weaver weaver = new Weaver(PackageFilter.parse(""), warnings::add);
  private final Sandbox sandbox = new Sandbox();

  @BeforeAll
  static void compile(@TempDir Path directory) throws IOException {
    Path classes = Tools.javac(directory.resolve("classes"), List.of(), SHAPES);
    shapes = Files.readAllBytes(classes.resolve("Shapes.class"));
  }

  @ParameterizedTest
  @CsvSource({
    "leaf, 0",
    "caller, 1",
    "whileLoop, 11",
    "doLoop, 10",
    "continues, 11",
    "nested, 121",
    "recursion, 11",
    "callAtLoopHead, 11",
    "beforeSuper, 13",
    "newAtEntry, 1",
    "unusedLocal, 11",
    "locked, 11",
    "tryFinally, 0",
    "lambda, 11",
    "annotated, 1",
    "line, 7"
  })
  void givesTheSameResultAndPollsOnceALapOrCall(String method, int polls) throws Exception {
    Object expected = Sandbox.call(new Sandbox().define(shapes), method, 10);

    assertEquals(expected, Sandbox.call(sandbox.define(weave(shapes)), method, 10));
    assertEquals(polls, sandbox.polls);
    assertEquals(List.of(), warnings);
  }

  @Test
  void weavingTwiceChangesNothing() {
    assertNull(weaver.weave("twice", weave(shapes)));
    assertEquals(List.of(), warnings);
  }

  @Test
  void keepsTheDefaultSerialVersionUid() {
    assertEquals(
        ObjectStreamClass.lookup(new Sandbox().define(shapes)).getSerialVersionUID(),
        ObjectStreamClass.lookup(sandbox.define(weave(shapes))).getSerialVersionUID());
  }

  @Test
  void keepsTypeAnnotationsInCode() {
    CodeAttribute code = code(weave(shapes), "annotated");

    var kept = code.findAttribute(Attributes.runtimeInvisibleTypeAnnotations()).orElseThrow();
    assertEquals(2, kept.annotations().size());
  }

  @ParameterizedTest
  @CsvSource({"<clinit>, 0", "compareTo, 0", "locked, 1"})
  void initialisersBridgesAndUnlockingHandlersGetNone(String method, int expected) {
    assertEquals(expected, safePoints(weave(shapes), method));
  }

  @Test
  void anOverflowAtASafePointReleasesTheMonitor() {
    Class<?> woven = sandbox.define(weave(shapes));
    sandbox.onPoll =
        () -> {
          if (sandbox.polls < 100) {
            throw new StackOverflowError();
          }
        };

    var thrown =
        assertThrows(InvocationTargetException.class, () -> Sandbox.call(woven, "locked", 10));
    assertInstanceOf(StackOverflowError.class, thrown.getCause());
    assertEquals(1, sandbox.polls);
  }

  @Test
  void keepsRoomForALocalThatOnlyDeadCodeUses() throws Exception {
    byte[] old =
        build(
            "Old",
            ClassFile.JAVA_5_VERSION,
            code -> {
              Label end = code.newLabel();
              code.iconst_0().ifeq(end).iconst_0().istore(9).labelBinding(end);
              callPaddedTo(4).accept(code);
            });
    // Makes the store dead, which the API would not do without forgetting its slot.
    HexFormat hex = HexFormat.of();
    String iconst0Ifeq = "03990006";
    String nopGoto = "00a70006";
    assertTrue(hex.formatHex(old).contains(iconst0Ifeq));
    byte[] withDeadCode = hex.parseHex(hex.formatHex(old).replace(iconst0Ifeq, nopGoto));

    Sandbox.call(sandbox.define(weave(withDeadCode)), "big");
    assertEquals(1, sandbox.polls);
  }

  @Test
  void weavesSubroutinesOfOldClassFiles() throws Exception {
    byte[] old =
        build(
            "Old",
            ClassFile.JAVA_1_VERSION,
            code -> {
              Label subroutine = code.newLabel();
              Label loop = code.iconst_3().istore(0).newBoundLabel();
              code.with(JsrInstruction.of(subroutine));
              code.iload(0).ifgt(loop).return_();
              code.labelBinding(subroutine).astore(1).iinc(0, -1);
              code.with(RetInstruction.of(1));
            });

    Sandbox.call(sandbox.define(weave(old)), "big");
    assertEquals(3, sandbox.polls);
  }

  @ParameterizedTest
  @CsvSource({"65531, 64 KB", "7996, JIT", "8000, JIT"})
  void aMethodThatWouldOutgrowALimitIsLeftWithAWarning(int length, String limit) {
    byte[] woven = weave(build("a.Big", ClassFile.JAVA_25_VERSION, callPaddedTo(length)));

    assertEquals(length, code(woven, "big").codeLength());
    assertEquals(1, safePoints(woven, "small"));
    assertWarned("method big of a.Big is not woven", limit);
  }

  @ParameterizedTest
  @ValueSource(ints = {7995, 8001, 65530})
  void aMethodJustClearOfTheLimitsIsWoven(int length) throws Exception {
    byte[] woven = weave(build("a.Big", ClassFile.JAVA_25_VERSION, callPaddedTo(length)));

    Sandbox.call(sandbox.define(woven), "big");
    assertEquals(1, sandbox.polls);
  }

  @Test
  void aJumpThatWouldOutgrowItsReachIsLeftWithAWarning() {
    byte[] far =
        build(
            "a.Big",
            ClassFile.JAVA_25_VERSION,
            code -> {
              Label loop = code.newBoundLabel();
              nops(code, Short.MAX_VALUE);
              code.goto_(loop);
            });

    assertEquals(0, safePoints(weave(far), "big"));
    assertWarned("method big of a.Big is not woven", "32 KB");
  }

  @Test
  void aClassFromALaterJdkIsLeftWithAWarning() {
    byte[] future = shapes.clone();
    future[7] = (byte) (ClassFile.latestMajorVersion() + 1);

    assertNull(weaver.weave("a.Future", future));
    assertWarned("a.Future is not woven", "version");
  }

  @Test
  void aWarningStaysOneLine() {
    assertNull(weaver.weave("a\nSEVERE: b", new byte[0]));
    assertWarned("a?SEVERE: b is not woven", "");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "java.util.A",
        "jdk.a.A",
        "sun.a.A",
        "io.gmp.A",
        "io.gmp.sync.A",
        "org.jctools.a.A"
      })
  void neverWeavesWhatTheSchedulerRuns(String name) {
    var eager = new Weaver(PackageFilter.parse(name), warnings::add);

    assertNull(eager.weave(name, build(name, ClassFile.JAVA_25_VERSION, callPaddedTo(4))));
    assertEquals(List.of(), warnings);
  }

  @ParameterizedTest
  @ValueSource(strings = {"javax.mail.A", "io.gmpx.A", "sunny.A"})
  void weavesNamesThatOnlyResembleThose(String name) {
    assertEquals(
        1, safePoints(weave(build(name, ClassFile.JAVA_8_VERSION, callPaddedTo(4))), "big"));
  }

  private byte[] weave(byte[] classFile) {
    String name = ClassFile.of().parse(classFile).thisClass().asInternalName().replace('/', '.');
    byte[] woven = weaver.weave(name, classFile);
    assertNotNull(woven, warnings::toString);
    return woven;
  }

  private void assertWarned(String start, String cause) {
    assertEquals(1, warnings.size(), warnings::toString);
    String warning = warnings.getFirst();
    assertTrue(warning.startsWith(start) && warning.contains(cause), warning);
  }

  /** A class with the given method {@code big}, and a {@code small} one that needs a safe point. */
  private static byte[] build(String name, int version, Consumer<CodeBuilder> big) {
    return ClassFile.of()
        .build(
            ClassDesc.of(name),
            type ->
                type.withVersion(version, 0)
                    .withMethodBody("big", MTD_void, ACC_PUBLIC | ACC_STATIC, big)
                    .withMethodBody("small", MTD_void, ACC_PUBLIC | ACC_STATIC, callPaddedTo(4)));
  }

  private static Consumer<CodeBuilder> callPaddedTo(int length) {
    return code -> {
      nops(code, length - 4);
      code.invokestatic(ClassDesc.of("java.lang.Thread"), "onSpinWait", MTD_void).return_();
    };
  }

  private static void nops(CodeBuilder code, int count) {
    for (int i = 0; i < count; i++) {
      code.nop();
    }
  }

  private static List<CodeAttribute> bodies(byte[] classFile, String name) {
    return ClassFile.of().parse(classFile).methods().stream()
        .filter(method -> method.methodName().equalsString(name))
        .map(method -> method.findAttribute(Attributes.code()).orElseThrow())
        .toList();
  }

  private static CodeAttribute code(byte[] classFile, String name) {
    return bodies(classFile, name).getFirst();
  }

  private static long safePoints(byte[] classFile, String name) {
    return bodies(classFile, name).stream()
        .flatMap(CodeAttribute::elementStream)
        .filter(element -> element instanceof Instruction call && SafePointCall.matches(call))
        .count();
  }
}
