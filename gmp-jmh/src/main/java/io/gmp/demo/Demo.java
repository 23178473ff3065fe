package io.gmp.demo;

import io.gmp.Go;
import io.gmp.demo.Act.Row;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Shows gmp at work. The one argument, if any, is the directory to hash in place of the JDK's. */
public final class Demo {
  private Demo() {}

  public static void main(String[] args) throws Exception {
    // Maven splits -Dargs at spaces, which a directory's name may have.
    String named = String.join(" ", args).strip();
    Path tree = Path.of(named.isEmpty() ? System.getProperty("java.home") : named);
    if (!Files.isDirectory(tree)) {
      System.err.println("Cannot hash " + tree.toAbsolutePath() + ": it is not a directory.");
      System.exit(2);
    }
    // The million come last: collecting them would disturb whatever was timed next.
    perform(
        List.of(new HashTree(tree), new SpawnRace(), new TimeoutBesideHogs(), new ParkMillion()));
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
