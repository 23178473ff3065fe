package io.gmp.sim;

import io.gmp.Body;
import io.gmp.GoExit;
import io.gmp.internal.sched.G;
import io.gmp.sim.SimulatedEngine.Director;

/** The goroutine that runs a simulation's body. */
final class MainGoroutine extends G {
  private final Body body;
  private final Director director;

  MainGoroutine(Body body, Director director) {
    this.body = body;
    this.director = director;
  }

  @Override
  protected void execute() throws Exception {
    body.execute();
  }

  @Override
  protected void failed(Throwable thrown) {
    if (!(thrown instanceof GoExit)) {
      director.panicked(this, thrown);
    }
  }

  @Override
  public Object body() {
    return body;
  }

  @Override
  public String name() {
    return "main";
  }
}
