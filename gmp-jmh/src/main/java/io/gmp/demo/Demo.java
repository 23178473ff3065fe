package io.gmp.demo;

import io.gmp.Go;
import io.gmp.demo.Act.Row;
import io.gmp.diag.DebugServer;
import io.gmp.diag.Diagnostics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Shows gmp at work. The argument, if any, is the directory to hash in place of the JDK's, or else
 * {@code --live [PORT]}, which runs a {@link Shop} with the debug page up.
 */
public final class Demo {
  private static final String LIVE = "--live";
  private static final int USUAL_PORT = 6060;

  private Demo() {}

  public static void main(String[] args) throws Exception {
    // Maven splits -Dargs at spaces, which a directory's name may have.
    String named = String.join(" ", args).strip();
    if (named.equals(LIVE) || named.startsWith(LIVE + " ")) {
      live(named.substring(LIVE.length()).strip());
      return;
    }
    Path tree = Path.of(named.isEmpty() ? System.getProperty("java.home") : named);
    if (!Files.isDirectory(tree)) {
      System.err.println("Cannot hash " + tree.toAbsolutePath() + ": it is not a directory.");
      System.exit(2);
    }
    // The million come last: collecting them would disturb whatever was timed next.
    perform(
        List.of(
            new BeforeAndAfter(),
            new HashTree(tree),
            new SpawnRace(),
            new TimeoutBesideHogs(),
            new ParkMillion()));
  }

  private static void live(String port) throws InterruptedException {
    try (var server =
        DebugServer.start(Go.scheduler(), port.isEmpty() ? USUAL_PORT : Integer.parseInt(port))) {
      Diagnostics.of(Go.scheduler()).sampleRunnableTime(true);
      new Shop().open();
      System.out.println("Watch the scheduler at " + server.uri() + " and press Ctrl-C to stop.");
      Thread.currentThread().join();
    } catch (IOException | IllegalArgumentException e) {
      System.err.println(e.getMessage() + ". Name a free port, as in -Dargs='--live 6061'.");
      System.exit(2);
    }
  }

  private static void perform(List<Act> acts) throws Exception {
    System.out.printf("gmp on JDK %s, with GOMAXPROCS=%d%n%n", Runtime.version(), Go.maxProcs());
    var rows = new ArrayList<Row>();
    for (int i = 0; i < acts.size(); i++) {
      System.out.printf("[%d/%d] %s ... ", i + 1, acts.size(), acts.get(i).title());
      System.out.flush();
      long start = System.nanoTime();
      rows.addAll(acts.get(i).perform());
      System.out.printf(Locale.ROOT, "%.1f s%n", (System.nanoTime() - start) / 1e9);
    }

    System.out.println();
    int width = rows.stream().mapToInt(row -> row.what().length()).max().orElseThrow();
    for (Row row : rows) {
      System.out.println(row.what() + " ".repeat(width - row.what().length() + 3) + row.result());
    }
    System.out.printf("%nThese are quick figures. For careful ones, run: mvn -q -Pbench%n");
  }
}
