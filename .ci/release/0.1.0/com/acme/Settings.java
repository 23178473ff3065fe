package com.acme;

import io.gmp.Go;
import io.gmp.chan.Chan;
import io.gmp.sim.Simulation;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.regex.Pattern;

/** Shows the effect of a property or an environment variable. */
public final class Settings {
  /** In a static field, so that waiting on it is a deadlock that gmp can only suspect. */
  private static final Chan<String> SILENT = Chan.unbuffered();

  public static void main(String[] args) throws Exception {
    switch (args[0]) {
      case "procs" -> System.out.println(Go.maxProcs());
      case "seeds" -> Simulation.explore(3, () -> System.out.println(Simulation.seed()));
      case "await" -> waitUntilStderrShows(Pattern.compile(args[1]));
      default -> throw new IllegalArgumentException(args[0]);
    }
  }

  private static void waitUntilStderrShows(Pattern wanted) {
    var stderr =
        new ByteArrayOutputStream() {
          @Override
          public void flush() {
            if (wanted.matcher(toString()).find()) {
              System.out.println("ok");
              Runtime.getRuntime().halt(0);
            }
          }
        };
    System.setErr(new PrintStream(stderr, true));
    Go.main(SILENT::receive);
  }
}
