package io.gmp.internal.weave;

import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.constant.ClassDesc;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A random class whose constructor, before it calls its superclass's, wanders among rooms by every
 * kind of edge that bytecode has. Each room counts a step and stirs its number into a hash.
 */
final class Maze {
  static final int STEPS = 300;

  private static final ClassDesc SELF = ClassDesc.of("Maze");
  private static final int[] VERSIONS = {45, 49, 50, 51, 52, 61, 69};

  final int rooms;
  final byte[] classFile;

  private final Random random;
  private List<Label> doors;
  private List<Label> handlers;

  Maze(long seed) {
    random = new Random(seed);
    int version = VERSIONS[random.nextInt(VERSIONS.length)];
    rooms = 1 + random.nextInt(12);
    // Unreachable rooms become the "nop ... athrow" that bytecode libraries leave behind.
    classFile =
        ClassFile.of()
            .build(
                SELF,
                type ->
                    type.withField("steps", CD_int, ACC_PUBLIC | ACC_STATIC)
                        .withField("hash", CD_int, ACC_PUBLIC | ACC_STATIC)
                        .withMethodBody(INIT_NAME, MTD_void, ACC_PUBLIC, this::constructor));
    classFile[7] = (byte) version;
  }

  private void constructor(CodeBuilder code) {
    doors = Stream.generate(code::newLabel).limit(rooms).toList();
    handlers = Stream.generate(code::newLabel).limit(rooms).toList();
    Label exit = code.newLabel();
    for (int room = 0; room < rooms; room++) {
      if (room > 0) {
        code.labelBinding(handlers.get(room)).pop();
      }
      code.labelBinding(doors.get(room));
      furnish(code);
      code.getstatic(SELF, "steps", CD_int).sipush(STEPS).if_icmpge(exit);
      code.getstatic(SELF, "steps", CD_int).iconst_1().iadd().putstatic(SELF, "steps", CD_int);
      code.getstatic(SELF, "hash", CD_int).loadConstant(1_664_525).imul();
      code.loadConstant(1_013_904_223 + room).iadd().putstatic(SELF, "hash", CD_int);
      leave(code);
    }
    code.labelBinding(exit).aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void).return_();
  }

  /** Starts a room with something that a safe point must be able to precede. */
  private void furnish(CodeBuilder code) {
    switch (random.nextInt(5)) {
      case 0 -> { // A frame that names the "new" at the head of a loop.
        Label join = code.newLabel();
        code.new_(CD_Object).dup();
        roll(code).ifeq(join).nop().labelBinding(join);
        code.invokespecial(CD_Object, INIT_NAME, MTD_void).pop();
      }
      case 1 -> { // A loop with values on the operand stack.
        Label again = code.lconst_1().iconst_2().newBoundLabel();
        code.iconst_1().isub().dup().ifgt(again).pop().pop2();
      }
      case 2 -> code.dconst_1().dstore(1 + random.nextInt(400));
      case 3 -> IntStream.range(0, random.nextInt(4)).forEach(unused -> code.nop());
      default -> {}
    }
  }

  private void leave(CodeBuilder code) {
    switch (random.nextInt(rooms > 1 ? 6 : 4)) {
      case 0 -> roll(code).ifeq(door()).goto_(door());
      case 1 -> code.goto_w(door());
      case 2 -> roll(code).tableswitch(0, 2, door(), cases());
      case 3 -> roll(code).lookupswitch(door(), cases());
      case 4 -> {
        Label start = code.aconst_null().newBoundLabel();
        code.athrow().exceptionCatchAll(start, code.newBoundLabel(), handler());
      }
      default -> {
        Label start = roll(code.iconst_1()).newBoundLabel();
        code.idiv().exceptionCatchAll(start, code.newBoundLabel(), handler());
        code.pop().goto_(door());
      }
    }
  }

  /** Pushes a number from 0 to 3. */
  private static CodeBuilder roll(CodeBuilder code) {
    return code.getstatic(SELF, "hash", CD_int).bipush(30).iushr();
  }

  private List<SwitchCase> cases() {
    return IntStream.range(0, 3).mapToObj(value -> SwitchCase.of(value, door())).toList();
  }

  private Label door() {
    return doors.get(random.nextInt(rooms));
  }

  private Label handler() {
    return handlers.get(1 + random.nextInt(rooms - 1));
  }
}
