package io.gmp.stress.sample;

import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.jetbrains.lincheck.datastructures.Operation;
import org.junit.jupiter.api.Test;

public class TicketsLincheckTest {
  private final Tickets tickets = new Tickets();

  @Operation
  public int take() {
    return tickets.take();
  }

  @Test
  void isLinearizable() {
    new ModelCheckingOptions()
        .threads(3)
        .actorsPerThread(1)
        .iterations(1)
        .invocationsPerIteration(100)
        .check(getClass());
  }
}
