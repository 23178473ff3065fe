package io.gmp.internal.weave;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gmp.SafePoints;
import io.gmp.Scheduler;
import java.io.File;
import java.lang.classfile.ClassFile;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Woven code on the real scheduler. With one P and no overrun, only a safe point can share it. */
class SafePointsTest {
  private static final Duration WATCHDOG = Duration.ofSeconds(50);

  private static final String HOGS =
      """
      import java.util.concurrent.atomic.AtomicBoolean;
      public class Hogs {
        public static void loop(AtomicBoolean stop) { while (!stop.get()) {} }
        public static void recursion(AtomicBoolean stop) { descend(stop, 100); }
        static void descend(AtomicBoolean stop, int depth) {
          if (depth > 0 && !stop.get()) { descend(stop, depth - 1); descend(stop, depth - 1); }
        }
        public static void locked(AtomicBoolean stop) { synchronized (stop) { while (!stop.get()) {} } }
        public static boolean interrupted(AtomicBoolean stop) {
          Thread.currentThread().interrupt();
          while (!stop.get()) {}
          return Thread.interrupted();
        }
        public static int count(int n) { int i = 0; while (i < n) i++; return i; }
      }
      """;

  /**
   * Each frame, from the deepest up, tries to run and so to link a safe point for the first time.
   */
  private static final String OVERFLOW =
      """
      public class Overflow {
        static int linked() { int i = 0; while (i < 3) i++; return i; }
        static int descend() { try { return descend(); } catch (StackOverflowError e) { return linked(); } }
        public static void main(String[] args) { System.out.println(descend() + linked()); }
      }
      """;

  @TempDir static Path scratch;
  private static Path classes;

  private final AtomicBoolean stop = new AtomicBoolean();
  private final Scheduler scheduler = Scheduler.builder().maxProcs(1).maxOverrun(0).build();

  @BeforeAll
  static void compile() throws Exception {
    classes = Tools.javac(scratch.resolve("classes"), List.of(), HOGS, OVERFLOW);
  }

  @AfterEach
  void close() {
    stop.set(true);
    scheduler.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"loop", "recursion", "locked"})
  void hogsTakeTurns(String hog) throws Exception {
    awaitTurnsBeside(woven(ClassFile.JAVA_25_VERSION), hog);
  }

  @Test
  void soDoHogsFromBeforeInvokedynamic() throws Exception {
    awaitTurnsBeside(woven(ClassFile.JAVA_5_VERSION), "loop");
  }

  @Test
  void soDoHogsOfALaneAtItsCapThoughAPIsIdle() throws Exception {
    scheduler.maxProcs(2);
    Class<?> hogs = woven(ClassFile.JAVA_25_VERSION);
    var lane = scheduler.lane("batch").maxProcs(1).build();
    var started = new CountDownLatch(2);
    for (int i = 0; i < 2; i++) {
      lane.spawn(
          () -> {
            started.countDown();
            Sandbox.call(hogs, "loop", stop);
          });
    }
    started.await();
  }

  @Test
  void preemptionKeepsTheInterruptFlag() throws Exception {
    assertEquals(true, awaitTurnsBeside(woven(ClassFile.JAVA_25_VERSION), "interrupted"));
  }

  @Test
  void armedSafePointsDoNothingOnOtherThreads() throws Exception {
    Class<?> hogs = woven(ClassFile.JAVA_25_VERSION);
    var started = new CountDownLatch(2);
    for (int i = 0; i < 2; i++) {
      scheduler.spawn(
          () -> {
            started.countDown();
            Sandbox.call(hogs, "loop", stop);
          });
    }
    assertTrue(started.await(WATCHDOG.toSeconds(), TimeUnit.SECONDS));

    for (Thread.Builder kind : List.of(Thread.ofPlatform(), Thread.ofVirtual())) {
      var count = new FutureTask<>(() -> Sandbox.call(hogs, "count", 20_000_000));
      kind.start(count);
      assertEquals(20_000_000, count.get(WATCHDOG.toSeconds(), TimeUnit.SECONDS));
    }
  }

  @Test
  void aSafePointThatOverflowedWhileLinkingLinksLater() throws Exception {
    Path woven = Files.createDirectory(scratch.resolve("overflow"));
    Files.copy(classes.resolve("Overflow.class"), woven.resolve("Overflow.class"));
    Tools.weave(woven).assertIs(0, "changed 1");

    String classPath = woven + File.pathSeparator + System.getProperty("java.class.path");
    assertEquals(List.of("6"), Tools.java(scratch, "-cp", classPath, "Overflow").lines());
  }

  @Test
  void theLinkageIsWhatReleasedClassesWereWovenFor() {
    assertEquals(
        List.of(
            "public static java.lang.invoke.CallSite io.gmp.SafePoints.bootstrap("
                + "java.lang.invoke.MethodHandles$Lookup,java.lang.String,java.lang.invoke.MethodType)",
            "public static void io.gmp.SafePoints.poll() throws java.lang.Throwable"),
        Stream.of(SafePoints.class.getMethods())
            .filter(method -> method.getDeclaringClass() == SafePoints.class)
            .map(Method::toString)
            .sorted()
            .toList());
  }

  @Test
  void aSafePointOfALaterReleaseIsRefusedByName() {
    MethodType type = MethodType.methodType(void.class);

    var thrown =
        assertThrows(
            IllegalArgumentException.class,
            () -> SafePoints.bootstrap(MethodHandles.lookup(), "other", type));
    assertTrue(thrown.getMessage().contains("no safe point other()void"), thrown.getMessage());
  }

  /** Makes another goroutine run several times while the hog does, and returns the hog's result. */
  private Object awaitTurnsBeside(Class<?> hogs, String hog) throws Exception {
    var started = new CountDownLatch(1);
    var result =
        scheduler.async(
            () -> {
              started.countDown();
              return Sandbox.call(hogs, hog, stop);
            });
    started.await();
    for (int turn = 0; turn < 3; turn++) {
      assertTrue(scheduler.spawn(() -> {}).join(WATCHDOG), "never preempted");
    }
    stop.set(true);
    return result.await();
  }

  private static Class<?> woven(int version) throws Exception {
    byte[] plain = Files.readAllBytes(classes.resolve("Hogs.class"));
    plain[7] = (byte) version;
    byte[] woven = new Weaver(PackageFilter.parse(""), unused -> {}).weave("Hogs", plain);
    return new ClassLoader(SafePoints.class.getClassLoader()) {
      Class<?> define() {
        return defineClass(null, woven, 0, woven.length);
      }
    }.define();
  }
}
