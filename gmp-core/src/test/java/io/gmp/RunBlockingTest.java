package io.gmp;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.gmp.sim.Simulation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RunBlockingTest {
  /** Its throws clause shows that the compiler keeps track of the exception. */
  private static void delete(Path path) throws IOException, InterruptedException {
    Go.runBlocking(() -> Files.delete(path));
  }

  @Test
  void theCallIsAnnouncedUntilItEndsOrFails(@TempDir Path directory) throws Exception {
    Go.scheduler()
        .run(
            () -> {
              Go.runBlocking(() -> assertEquals(Goroutine.State.SYSCALL, Go.current().state()));
              assertThrows(NoSuchFileException.class, () -> delete(directory.resolve("none")));
              assertEquals(Goroutine.State.RUNNING, Go.current().state());
            });
  }

  @Test
  void itWorksOnAPlainThreadAndInASimulation(@TempDir Path directory) throws Exception {
    Path file = Files.createFile(directory.resolve("file"));
    Simulation.run(() -> delete(file));
    assertThrows(NoSuchFileException.class, () -> delete(file));
  }
}
