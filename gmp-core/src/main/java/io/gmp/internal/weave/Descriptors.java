package io.gmp.internal.weave;

import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.attribute.ModuleAttribute;
import java.lang.classfile.attribute.ModuleRequireInfo;
import java.lang.constant.ModuleDesc;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes a woven module read {@code io.gmp}, without which its safe points could not link. */
final class Descriptors {
  static final String FILE_NAME = "module-info.class";

  private static final ModuleDesc GMP = ModuleDesc.of("io.gmp");

  private Descriptors() {}

  /** Returns the descriptor with {@code requires io.gmp} in force at run time; null if it was. */
  static byte @Nullable [] requireGmp(byte[] descriptor) {
    var model = Weaver.CLASS_FILES.parse(descriptor);
    ModuleAttribute module = model.findAttribute(Attributes.module()).orElseThrow();
    var requires = new ArrayList<ModuleRequireInfo>();
    int flags = 0;
    for (ModuleRequireInfo each : module.requires()) {
      if (!each.requires().matches(GMP)) {
        requires.add(each);
      } else if ((each.requiresFlagsMask() & ClassFile.ACC_STATIC_PHASE) == 0) {
        return null;
      } else {
        flags = each.requiresFlagsMask() & ~ClassFile.ACC_STATIC_PHASE;
      }
    }
    requires.add(ModuleRequireInfo.of(GMP, flags, null));
    ModuleAttribute changed = withRequires(module, requires);
    return Weaver.CLASS_FILES.transformClass(
        model, (out, element) -> out.with(element instanceof ModuleAttribute ? changed : element));
  }

  private static ModuleAttribute withRequires(
      ModuleAttribute module, List<ModuleRequireInfo> requires) {
    return ModuleAttribute.of(
        module.moduleName(),
        module.moduleFlagsMask(),
        module.moduleVersion().orElse(null),
        requires,
        module.exports(),
        module.opens(),
        module.uses(),
        module.provides());
  }
}
