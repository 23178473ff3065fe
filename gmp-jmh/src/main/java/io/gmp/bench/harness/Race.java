package io.gmp.bench.harness;

import java.util.List;

/** One piece of work and the contenders that were selected for it. */
interface Race {
  String name();

  List<String> contenders();

  /** Runs those of the contenders that can run here, and prints a table for each setting. */
  void run(List<String> available) throws Exception;
}
