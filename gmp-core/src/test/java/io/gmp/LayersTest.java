package io.gmp;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.INTERFACES;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.junit.jupiter.api.Assertions.assertFalse;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.gmp.context.Context;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Packages depend downwards only. */
class LayersTest {
  private static final String KERNEL = "io.gmp.internal.sched";
  private static final String JDK_LAYER = "io.gmp.internal.jdk..";

  /** From the top down. Packages on one line may not use each other. */
  private static final List<List<String>> LAYERS =
      List.of(
          List.of("io.gmp.diag", "io.gmp.sim", "io.gmp.net.."),
          List.of("io.gmp.sync"),
          List.of("io.gmp.context"),
          List.of("io.gmp.time"),
          List.of("io.gmp.internal.weave"),
          List.of("io.gmp"),
          List.of("io.gmp.chan"),
          List.of("io.gmp.internal.inspect.web"),
          List.of("io.gmp.internal.inspect.format"),
          List.of("io.gmp.internal.inspect"),
          List.of("io.gmp.internal.monitor"),
          List.of("io.gmp.internal.cancel", "io.gmp.internal.lane"),
          List.of("io.gmp.internal.chan", "io.gmp.internal.executor", "io.gmp.internal.parallel"),
          List.of("io.gmp.internal.wait"),
          List.of("io.gmp.internal"),
          List.of(KERNEL),
          List.of("io.gmp.internal.poll", "io.gmp.internal.timer"),
          List.of("io.gmp.internal.concurrent"),
          List.of(JDK_LAYER));

  /** The types of users' lambdas. They use nothing above the kernel, so any layer may run one. */
  private static final DescribedPredicate<JavaClass> LAMBDA_TYPES =
      belongToAnyOf(Body.class, Call.class, Context.Action.class, IntBody.class);

  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(location -> !location.contains("test-classes"))
          .importPackages("io.gmp");

  @Test
  void everyClassBelongsToALayer() {
    classes()
        .should()
        .resideInAnyPackage(LAYERS.stream().flatMap(List::stream).toArray(String[]::new))
        .check(PRODUCT);
  }

  @Test
  void noPackageUsesOneAboveOrBesideIt() {
    for (int depth = 0; depth < LAYERS.size(); depth++) {
      for (String user : LAYERS.get(depth)) {
        String[] forbidden =
            LAYERS.subList(0, depth + 1).stream()
                .flatMap(List::stream)
                .filter(other -> !other.equals(user))
                .toArray(String[]::new);
        noClasses()
            .that()
            .resideInAPackage(user)
            .should()
            .dependOnClassesThat(resideInAnyPackage(forbidden).and(not(LAMBDA_TYPES)))
            .allowEmptyShould(true)
            .check(PRODUCT);
      }
    }
  }

  @Test
  void theKernelIsExportedToNobody() throws IOException {
    assertFalse(Files.readString(Path.of("src/main/java/module-info.java")).contains(KERNEL));
  }

  @Test
  void theJdkLayerUsesNothingElseOfOurs() {
    classes()
        .that()
        .resideInAPackage(JDK_LAYER)
        .should()
        .onlyDependOnClassesThat(resideOutsideOfPackage("io.gmp..").or(resideInAPackage(JDK_LAYER)))
        .allowEmptyShould(true)
        .check(PRODUCT);
  }

  @Test
  void onlyTheJdkLayerKnowsJdkInternals() {
    noClasses()
        .that()
        .resideOutsideOfPackage(JDK_LAYER)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("sun..", "jdk.internal..")
        .orShould()
        .callMethodWhere(target(nameMatching("setAccessible|trySetAccessible")))
        .check(PRODUCT);
  }

  @Test
  void onlyTheJctoolsQueuesThatAvoidUnsafeAreUsed() {
    noClasses()
        .should()
        .dependOnClassesThat(
            resideInAPackage("org.jctools..")
                .and(resideOutsideOfPackage("org.jctools.queues.atomic.."))
                .and(not(INTERFACES)))
        .check(PRODUCT);
  }
}
