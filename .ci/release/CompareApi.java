import static java.util.stream.Collectors.toCollection;

import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.model.AccessModifier;
import japicmp.model.JApiClass;
import japicmp.model.JApiCompatibility;
import japicmp.model.JApiCompatibilityChangeType;
import japicmp.model.JApiHasAccessModifier;
import javassist.CtClass;

/** A method may be added to a sealed interface, since no user has implemented it. */
final Set<JApiCompatibilityChangeType> harmlessIfSealed =
    EnumSet.of(
        JApiCompatibilityChangeType.METHOD_ADDED_TO_INTERFACE,
        JApiCompatibilityChangeType.METHOD_ABSTRACT_ADDED_IN_IMPLEMENTED_INTERFACE,
        JApiCompatibilityChangeType.METHOD_NEW_DEFAULT);

final Set<String> breaks = new TreeSet<>();

/** Compares the exported packages of two class paths, a release's and today's. */
void main(String[] args) {
  List<Path> released = jars(args[0]);
  List<Path> current = jars(args[1]);
  Set<String> packages = compareExports(released, current);

  var options = new JarArchiveComparatorOptions();
  options.setAccessModifier(AccessModifier.PROTECTED);
  // Internal classes extend those of libraries.
  options.getIgnoreMissingClasses().setIgnoreAllMissingClasses(true);
  int compared = 0;
  for (JApiClass type :
      new JarArchiveComparator(options).compare(archives(released), archives(current))) {
    CtClass old = type.getOldClass().orElse(null);
    if (old != null && packages.contains(old.getPackageName()) && isVisible(old)) {
      compare(type, old);
      compared++;
    }
  }
  if (compared == 0 || !breaks.isEmpty()) {
    breaks.forEach(IO::println);
    System.exit(1);
  }
  IO.println(compared + " types in " + packages.size() + " exported packages are compatible");
}

/** Returns the packages that the release exports, each of which its module must still export. */
Set<String> compareExports(List<Path> released, List<Path> current) {
  ModuleFinder today = ModuleFinder.of(current.toArray(Path[]::new));
  var packages = new TreeSet<String>();
  for (ModuleReference module : ModuleFinder.of(released.toArray(Path[]::new)).findAll()) {
    String name = module.descriptor().name();
    Set<String> kept = today.find(name).map(this::exports).orElse(Set.of());
    for (String exported : exports(module)) {
      packages.add(exported);
      if (!kept.contains(exported)) {
        breaks.add("module " + name + " no longer exports " + exported);
      }
    }
  }
  return packages;
}

Set<String> exports(ModuleReference module) {
  return module.descriptor().exports().stream()
      .filter(export -> !export.isQualified())
      .map(ModuleDescriptor.Exports::source)
      .collect(toCollection(TreeSet::new));
}

void compare(JApiClass type, CtClass old) {
  String name = old.getName();
  boolean sealed = isSealed(old);
  note(name, type, sealed);
  note(name + "'s superclass", type.getSuperclass(), sealed);
  type.getInterfaces().forEach(i -> note(name + " as " + i.getFullyQualifiedName(), i, sealed));
  type.getConstructors().forEach(c -> note("new " + name, c, sealed));
  type.getFields().forEach(f -> note(name + "." + f.getName(), f, sealed));
  type.getMethods().forEach(m -> note(name + "." + m.getName(), m, sealed));
  type.getNewClass().ifPresent(today -> compareBeyondJapicmp(old, today));
}

void note(String what, JApiCompatibility element, boolean sealed) {
  if (element instanceof JApiHasAccessModifier member && wasHidden(member)) {
    return;
  }
  for (var change : element.getCompatibilityChanges()) {
    boolean compatible = change.isBinaryCompatible() && change.isSourceCompatible();
    if (!compatible && !(sealed && harmlessIfSealed.contains(change.getType()))) {
      breaks.add(what + ": " + change.getType());
    }
  }
}

/** japicmp also reports package-private members, which no user could call. */
boolean wasHidden(JApiHasAccessModifier member) {
  AccessModifier old = member.getAccessModifier().getOldModifier().orElse(AccessModifier.PUBLIC);
  return old == AccessModifier.PACKAGE_PROTECTED || old == AccessModifier.PRIVATE;
}

void compareBeyondJapicmp(CtClass old, CtClass today) {
  if (isSealed(today) && !isSealed(old)) {
    breaks.add(old.getName() + " is now sealed");
  }
  // `executor.submit(x::m)` chooses between Runnable and Callable only while m() stands alone.
  Map<String, Set<String>> overloads = parameterLists(today);
  parameterLists(old)
      .forEach(
          (method, lists) -> {
            if (lists.equals(Set.of("()")) && overloads.getOrDefault(method, lists).size() > 1) {
              breaks.add(old.getName() + "::" + method + " is now overloaded, and so ambiguous");
            }
          });
}

Map<String, Set<String>> parameterLists(CtClass type) {
  var lists = new HashMap<String, Set<String>>();
  for (var method : type.getMethods()) {
    if (Modifier.isPublic(method.getModifiers())) {
      String parameters = method.getSignature().replaceFirst("\\).*", ")");
      lists.computeIfAbsent(method.getName(), _ -> new HashSet<>()).add(parameters);
    }
  }
  return lists;
}

boolean isSealed(CtClass type) {
  return type.getAttribute("PermittedSubclasses") != null;
}

boolean isVisible(CtClass type) {
  return Modifier.isPublic(type.getModifiers()) || Modifier.isProtected(type.getModifiers());
}

List<Path> jars(String classPath) {
  return Stream.of(classPath.split(File.pathSeparator)).map(Path::of).toList();
}

List<JApiCmpArchive> archives(List<Path> jars) {
  return jars.stream().map(jar -> new JApiCmpArchive(jar.toFile(), "")).toList();
}
