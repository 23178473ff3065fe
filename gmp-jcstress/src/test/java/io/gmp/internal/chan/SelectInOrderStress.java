package io.gmp.internal.chan;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;

/**
 * The second case is ready at first. A rival takes its element, sends on the first channel, and
 * closes the second.
 */
@JCStressTest
@Outcome(id = "second", expect = ACCEPTABLE, desc = "Before the rival")
@Outcome(id = "none", expect = ACCEPTABLE, desc = "Between its receive and its send")
@Outcome(id = "first", expect = ACCEPTABLE, desc = "After its send")
@Outcome(expect = FORBIDDEN, desc = "The close overtook the element")
@State
public class SelectInOrderStress {
  private final Channel<String> first = new Channel<>(1);
  private final Channel<String> second = new Channel<>(1);
  private final SelectOp selector = new SelectOp(true);
  private final SelectCase[] cases = {selector.add(first, false), selector.add(second, false)};

  public SelectInOrderStress() {
    second.trySend("second");
  }

  @Actor
  public void rival() {
    second.tryReceive();
    first.trySend("first");
    second.close();
  }

  @Actor
  public void select(L_Result result) {
    int chosen = selector.poll();
    result.r1 = chosen == SelectOp.NONE ? "none" : cases[chosen].element();
  }
}
