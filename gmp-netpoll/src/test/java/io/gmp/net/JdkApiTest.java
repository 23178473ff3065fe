package io.gmp.net;

import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.partitioningBy;
import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.gmp.Go;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnJre;
import org.junit.jupiter.api.condition.JRE;

/** Both jars are compiled against JDK 25's classes, so the compiler cannot hold them to 21's. */
@EnabledOnJre(JRE.JAVA_21)
final class JdkApiTest {
  private static final String NEVER_LOADED_ON_21 =
      "io\\.gmp\\.internal\\.(jdk\\.PollerWrapper|weave\\.(?!Agent|Entry|Weave$).*)";

  private static final Pattern TESTS = Pattern.compile(".*(test-classes|-tests\\.jar).*");

  /** These have methods that take any signature. */
  private static final String HANDLES = "java\\.lang\\.invoke\\.(Method|Var)Handle";

  @Test
  void whateverGmpUsesOfTheJdkExists() {
    JavaClasses product =
        new ClassFileImporter()
            .withImportOption(location -> !location.matches(TESTS))
            .importPackages("io.gmp");
    assertTrue(product.contain(Go.class) && product.contain(Net.class));

    Map<Boolean, List<String>> missing =
        product.stream()
            .flatMap(type -> type.getAccessesFromSelf().stream())
            .filter(JdkApiTest::isMissingFromJdk)
            .collect(
                partitioningBy(
                    access -> access.getOriginOwner().getName().matches(NEVER_LOADED_ON_21),
                    mapping(JavaAccess::getDescription, toList())));
    assertEquals(List.of(), missing.get(false));
    assertNotEquals(List.of(), missing.get(true), "the weaver's calls were not noticed");
  }

  private static boolean isMissingFromJdk(JavaAccess<?> access) {
    JavaClass owner = access.getTargetOwner();
    return owner.getName().matches("(java|javax|jdk|com\\.sun)\\..*")
        && !owner.getName().matches(HANDLES)
        && !access.getName().matches("getClass|equals|hashCode|toString") // On an interface.
        && access.getTarget().resolveMember().isEmpty();
  }
}
