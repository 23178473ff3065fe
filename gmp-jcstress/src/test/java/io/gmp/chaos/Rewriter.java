package io.gmp.chaos;

import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_void;

import io.gmp.Go;
import io.gmp.internal.sched.Invariants;
import io.gmp.net.Net;
import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.MethodModel;
import java.lang.classfile.MethodTransform;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LineNumber;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.AccessFlag;
import java.net.URISyntaxException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Writes a copy of gmp's classes that calls {@link Jitter} on both sides of every volatile access,
 * atomic operation, park and unpark, and {@link Invariants} wherever a P is acquired or used.
 */
final class Rewriter {
  private record Check(String method, int slot) {}

  private static final Pattern UNTOUCHED = Pattern.compile("io/gmp/internal/(jdk|weave)/.*");
  private static final Pattern SYNCHRONISING_CALL =
      Pattern.compile(
          "java/lang/invoke/VarHandle\\..*"
              + "|java/util/concurrent/atomic/\\w+\\.[a-z].*"
              + "|java/util/concurrent/locks/LockSupport\\..*"
              + "|java/lang/Thread\\.(interrupt|interrupted|yield|start)"
              + "|java/nio/channels/Selector\\..*"
              + "|io/gmp/internal/jdk/VirtualThreads\\.tryUnpark\\w+");

  private final Map<String, Check> checksToPlace =
      new HashMap<>(
          Map.of(
              "M.acquire", new Check("acquiring", 1),
              "M.beforeRun", new Check("running", 1),
              "LaneChooser.nextTurn", new Check("using", 1),
              "FindRunnable.poll", new Check("using", 1),
              "Idle.wakeAfterRunnext", new Check("using", 1),
              "Guard.exit", new Check("leaving", 0),
              "Guard.leave", new Check("leaving", 0)));

  private final Set<String> volatileFields = new HashSet<>();
  private final List<String> sites = new ArrayList<>();

  private Rewriter() {}

  /** Fills {@code target}, which must then go first on the class path. */
  static void copyTo(Path target) throws IOException, URISyntaxException {
    List<ClassModel> classes = new ArrayList<>();
    for (Class<?> member : List.of(Go.class, Net.class)) {
      Path home = Path.of(member.getProtectionDomain().getCodeSource().getLocation().toURI());
      try (FileSystem jar = Files.isDirectory(home) ? null : FileSystems.newFileSystem(home)) {
        read((jar == null ? home : jar.getPath("/")).resolve("io"), classes);
      }
    }
    new Rewriter().write(classes, target);
  }

  private static void read(Path directory, List<ClassModel> classes) throws IOException {
    try (Stream<Path> files = Files.walk(directory)) {
      for (Path file : files.filter(f -> f.toString().endsWith(".class")).sorted().toList()) {
        classes.add(ClassFile.of().parse(file));
      }
    }
  }

  private void write(List<ClassModel> classes, Path target) throws IOException {
    for (ClassModel type : classes) {
      type.fields().stream()
          .filter(field -> field.flags().has(AccessFlag.VOLATILE))
          .forEach(field -> volatileFields.add(nameOf(type) + "." + field.fieldName()));
    }
    for (ClassModel type : classes) {
      if (!UNTOUCHED.matcher(nameOf(type)).matches()) {
        Path file = target.resolve(nameOf(type) + ".class");
        Files.createDirectories(file.getParent());
        Files.write(file, rewrite(type));
      }
    }
    if (!checksToPlace.isEmpty()) {
      throw new AssertionError("the engine no longer has " + checksToPlace.keySet());
    }
    Files.write(target.resolve(Jitter.SITE_LIST), sites);
  }

  private static String nameOf(ClassModel type) {
    return type.thisClass().asInternalName();
  }

  private byte[] rewrite(ClassModel type) {
    String name = nameOf(type).substring(nameOf(type).lastIndexOf('/') + 1);
    return ClassFile.of()
        .transformClass(
            type,
            (builder, element) -> {
              if (element instanceof MethodModel method) {
                CodeTransform code = new MethodRewriter(name + "." + method.methodName());
                builder.transformMethod(method, MethodTransform.transformingCode(code));
              } else {
                builder.with(element);
              }
            });
  }

  private boolean synchronises(CodeElement element) {
    return switch (element) {
      case FieldInstruction field ->
          volatileFields.contains(field.owner().asInternalName() + "." + field.name());
      case InvokeInstruction call ->
          SYNCHRONISING_CALL.matcher(call.owner().asInternalName() + "." + call.name()).matches();
      default -> false;
    };
  }

  private final class MethodRewriter implements CodeTransform {
    private final String method;
    private int line;

    MethodRewriter(String method) {
      this.method = method;
    }

    @Override
    public void atStart(CodeBuilder code) {
      Check check = checksToPlace.remove(method);
      if (check != null) {
        call(code.aload(check.slot()), Invariants.class, check.method(), CD_Object);
      }
    }

    @Override
    public void accept(CodeBuilder code, CodeElement element) {
      if (element instanceof LineNumber number) {
        line = number.line();
      }
      if (synchronises(element)) {
        addSite(code, "before");
        addSite(code.with(element), "after");
      } else {
        code.with(element);
      }
    }

    private void addSite(CodeBuilder code, String side) {
      call(code.loadConstant(sites.size()), Jitter.class, "at", CD_int);
      sites.add(side + " " + method + ":" + line);
    }

    private static void call(CodeBuilder code, Class<?> owner, String name, ClassDesc argument) {
      code.invokestatic(ClassDesc.of(owner.getName()), name, MethodTypeDesc.of(CD_void, argument));
    }
  }
}
