package io.gmp.stress.sample;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

@JCStressTest
@Outcome(
    id = {"0, 1", "1, 0"},
    expect = ACCEPTABLE,
    desc = "Each has its own ticket")
@Outcome(expect = FORBIDDEN, desc = "A ticket was shared or skipped")
@State
public class TicketsStress {
  private final Tickets tickets = new Tickets();

  @Actor
  public void first(II_Result result) {
    result.r1 = tickets.take();
  }

  @Actor
  public void second(II_Result result) {
    result.r2 = tickets.take();
  }
}
