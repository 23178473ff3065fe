package io.gmp.internal.weave;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.NullAndEmptySource;
import org.junit.jupiter.params.provider.ValueSource;

class AgentArgumentsTest {
  private static final Set<String> KNOWN = Set.of("--adopt");

  @ParameterizedTest
  @NullAndEmptySource
  @ValueSource(strings = {" ", "*", "--adopt,*"})
  void noArgumentsOrAStarWeaveEverything(String text) {
    assertTrue(AgentArguments.parse(text, KNOWN).packages().accepts("org.other.A"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"--adopt", " --ADOPT , ", "--adopt;--adopt"})
  void anOptionAloneWeavesNothing(String text) {
    AgentArguments arguments = AgentArguments.parse(text, KNOWN);

    assertEquals(KNOWN, arguments.options());
    assertNull(arguments.packages());
  }

  @ParameterizedTest
  @ValueSource(strings = {"--adopt,com.acme,-com.acme.gen", "com.acme --adopt - com.acme.gen"})
  void anOptionMayStandAnywhereInAList(String text) {
    AgentArguments arguments = AgentArguments.parse(text, KNOWN);

    assertEquals(KNOWN, arguments.options());
    assertTrue(arguments.packages().accepts("com.acme.A"));
    assertFalse(arguments.packages().accepts("com.acme.gen.A"));
    assertFalse(arguments.packages().accepts("org.other.A"));
  }

  @ParameterizedTest
  @CsvSource({
    "--adpot, unknown option --adpot",
    "com.acme --adopt=true, unknown option --adopt=true",
    "adopt, the option adopt needs two dashes",
    "-adopt, the option -adopt needs two dashes"
  })
  void aMisspeltOptionIsNamed(String text, String message) {
    var error =
        assertThrows(IllegalArgumentException.class, () -> AgentArguments.parse(text, KNOWN));

    assertEquals(message, error.getMessage());
  }

  @Test
  void whatRunsBeforeWeavingNeedsNoClassFileApi() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAPackage("java.lang.classfile..")
        .orShould()
        .dependOnClassesThat()
        .belongToAnyOf(Weaver.class, SafePointCall.class)
        .check(
            new ClassFileImporter()
                .importClasses(
                    Agent.class,
                    AgentArguments.class,
                    Archive.class,
                    Layout.class,
                    NestedGmp.class,
                    OwnJar.class,
                    PackageFilter.class));
  }
}
