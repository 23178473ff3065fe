package io.gmp;

/** The body of a {@link Parallel#forEach} loop. It may throw checked exceptions. */
@FunctionalInterface
public interface IntBody {
  /**
   * Runs one turn of the loop.
   *
   * @param index which turn
   * @throws Exception if it fails
   */
  void execute(int index) throws Exception;
}
