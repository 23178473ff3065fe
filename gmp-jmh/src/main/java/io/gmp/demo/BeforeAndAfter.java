package io.gmp.demo;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs {@link AdoptedProgram} as it is and then adopted, each time in a JVM of its own. */
final class BeforeAndAfter implements Act {
  @Override
  public String title() {
    return "Running a virtual-thread program before and after Go.adoptVirtualThreads()";
  }

  @Override
  public List<Row> perform() throws Exception {
    Row before = run("A virtual-thread program");
    return List.of(before, run("  the same, adopted", "adopt"));
  }

  private static Row run(String what, String... args) throws IOException, InterruptedException {
    var command = new ArrayList<String>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    command.add(AdoptedProgram.class.getName());
    command.addAll(List.of(args));
    Process process =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    String line = process.inputReader().readLine();
    if (process.waitFor() != 0 || line == null) {
      throw new IllegalStateException(what.strip() + " failed");
    }
    String[] figures = line.split(" ", -1);
    return Row.of(
        what,
        "%,d requests a second on %s; one took %,d ms beside busy loops",
        Long.parseLong(figures[0]),
        figures[2],
        Long.parseLong(figures[1]));
  }
}
