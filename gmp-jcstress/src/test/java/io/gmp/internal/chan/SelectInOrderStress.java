package io.gmp.internal.chan;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.I_Result;

/** A sender sends its last element and then closes another channel, to say that it is done. */
@JCStressTest
@Outcome(id = "-1", expect = ACCEPTABLE, desc = "Too early for both")
@Outcome(id = "0", expect = ACCEPTABLE, desc = "The element")
@Outcome(expect = FORBIDDEN, desc = "The close overtook the element")
@State
public class SelectInOrderStress {
  private final Channel<String> elements = new Channel<>(1);
  private final Channel<String> done = new Channel<>(0);
  private final SelectOp selector = new SelectOp(true);

  public SelectInOrderStress() {
    selector.add(elements, false);
    selector.add(done, false);
  }

  @Actor
  public void sender() {
    elements.trySend("x");
    done.close();
  }

  @Actor
  public void select(I_Result result) {
    result.r1 = selector.poll();
  }
}
