package io.gmp.bench.traffic;

import static java.lang.constant.ConstantDescs.CD_boolean;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_void;

import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Loads a private copy of gmp and of the workloads, which reports each {@link Event}. */
final class CountingLoader extends ClassLoader {
  private static final ClassDesc EVENT = ClassDesc.of(Event.class.getName());
  private static final ClassDesc INBOX = ClassDesc.of("io.gmp.internal.sched.Inbox");
  private static final Set<String> GLOBAL = Set.of("GlobalQueue", "Offers");
  private static final Set<String> IDLE = Set.of("Idle", "ThreadStarter");

  private final Set<Event> found = EnumSet.noneOf(Event.class);

  /** Fails if gmp has changed so that an event is no longer recognised. */
  void checkAllFound() {
    if (found.size() != Event.values().length) {
      throw new IllegalStateException("gmp's code has sites only for " + found);
    }
  }

  @Override
  protected synchronized Class<?> loadClass(String name, boolean resolve)
      throws ClassNotFoundException {
    if (!name.startsWith("io.gmp.") || name.equals(Event.class.getName())) {
      return super.loadClass(name, resolve);
    }
    Class<?> loaded = findLoadedClass(name);
    return loaded != null ? loaded : findClass(name);
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    try (InputStream in = getResourceAsStream(name.replace('.', '/') + ".class")) {
      if (in == null) {
        throw new ClassNotFoundException(name);
      }
      byte[] bytes = count(name.substring(name.lastIndexOf('.') + 1), in.readAllBytes());
      return defineClass(name, bytes, 0, bytes.length);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }

  private byte[] count(String owner, byte[] original) {
    CodeTransform counting =
        (code, element) -> {
          Event event = classify(owner, element);
          if (event != null) {
            found.add(event);
            report(event, code);
          }
          code.with(element);
        };
    ClassFile files = ClassFile.of();
    return files.transformClass(
        files.parse(original), ClassTransform.transformingMethodBodies(counting));
  }

  @SuppressWarnings("EnumOrdinal")
  private static void report(Event event, CodeBuilder code) {
    if (event == Event.INBOX_LOCK) {
      code.aload(0).instanceOf(INBOX);
      code.invokestatic(EVENT, "countListLock", MethodTypeDesc.of(CD_void, CD_boolean));
    } else {
      code.loadConstant(event.ordinal());
      code.invokestatic(EVENT, "count", MethodTypeDesc.of(CD_void, CD_int));
    }
  }

  private static Event lockOf(String owner) {
    if (owner.equals("SharedList")) {
      return Event.INBOX_LOCK;
    }
    if (GLOBAL.contains(owner)) {
      return Event.GLOBAL_LOCK;
    }
    return IDLE.contains(owner) ? Event.IDLE_LOCK : Event.OTHER_LOCK;
  }

  private static @Nullable Event classify(String owner, CodeElement element) {
    if (element instanceof FieldInstruction field && field.opcode() == Opcode.PUTFIELD) {
      return field.name().equalsString("steals") ? Event.STEAL : null;
    }
    if (!(element instanceof InvokeInstruction call)) {
      return null;
    }
    return switch (call.name().stringValue()) {
      // An inbox's lock() is counted inside, where it takes its list's lock.
      case "lock" -> call.owner().asSymbol().equals(INBOX) ? null : lockOf(owner);
      case "mayBeStolenFrom" -> owner.equals("Steal") ? Event.VISIT : null;
      case "isEmpty" -> owner.equals("Procs") ? Event.VISIT : null;
      case "getAndBitwiseOr", "getAndBitwiseAnd" -> owner.equals("ProcMask") ? Event.COUNTER : null;
      case "unpark" -> IDLE.contains(owner) ? Event.WAKE_UP : null;
      case "getAndAdd" ->
          owner.equals("Idle") || owner.equals("GoroutineCount") ? Event.COUNTER : null;
      default -> null;
    };
  }
}
