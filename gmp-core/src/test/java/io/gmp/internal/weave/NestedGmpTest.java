package io.gmp.internal.weave;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NestedGmpTest {
  private static final String AGENT = "0.9.0";

  @TempDir Path scratch;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "BOOT-INF/lib/gmp-core-0.9.0.jar",
        "BOOT-INF/lib/gmp-core-0.1.0.jar",
        "BOOT-INF/lib/gmp-netpoll-0.9.0.jar",
        "BOOT-INF/lib/acme-gmp-core-7.jar"
      })
  void acceptsTheSameReleaseAndAnEarlierCore(String nested) throws IOException {
    for (String classPath : packedAndUnpacked(nested)) {
      assertDoesNotThrow(() -> NestedGmp.check(AGENT, classPath));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "BOOT-INF/lib/gmp-core-0.10.0.jar",
        "BOOT-INF/lib/gmp-netpoll-0.1.0.jar",
        "WEB-INF/lib/gmp-netpoll-1.0.0.jar"
      })
  void namesALaterCoreAndAnyOtherNetpoll(String nested) throws IOException {
    for (String classPath : packedAndUnpacked(nested)) {
      var error =
          assertThrows(IllegalArgumentException.class, () -> NestedGmp.check(AGENT, classPath));
      assertTrue(error.getMessage().startsWith(nested + " in "), error.getMessage());
    }
  }

  private List<String> packedAndUnpacked(String nested) throws IOException {
    Path directory = scratch.resolve("app");
    Files.createDirectories(directory.resolve(nested).getParent());
    Files.createFile(directory.resolve(nested));
    Path jar = scratch.resolve("app.jar");
    Tools.run("jar", "-cf", jar, "-C", directory, ".");
    return List.of(scratch.resolve("missing.jar") + File.pathSeparator + jar, directory.toString());
  }
}
