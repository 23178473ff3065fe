package io.gmp.bench.harness;

import java.util.List;
import java.util.SequencedMap;

/** One piece of work and the contenders that were selected for it. */
interface Race {
  String name();

  List<String> contenders();

  /**
   * Runs those of the contenders that can run here, and prints and returns the tables, by title.
   */
  SequencedMap<String, Table> run(List<String> available) throws Exception;
}
