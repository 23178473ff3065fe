package io.gmp.bench.chan;

import io.gmp.bench.harness.GoPeer;
import io.gmp.bench.harness.KotlinPeer;
import io.gmp.bench.harness.Work;
import java.io.IOException;
import org.openjdk.jmh.annotations.Benchmark;

/** A program over channels that is written three times: in Java, in Go and in Kotlin. */
public abstract class ChannelWork extends Work {
  /** The program's name and arguments in the other languages, and its result in all. */
  static final class Program {
    private final String name;
    private final long result;
    private final int[] args;

    Program(String name, long result, int... args) {
      this.name = name;
      this.result = result;
      this.args = args;
    }
  }

  abstract Program program();

  abstract long main(Library library) throws InterruptedException;

  @Benchmark
  public long gmp() throws Exception {
    return run(Library.GMP);
  }

  @Benchmark
  public long virtualThreads() throws Exception {
    return run(Library.JDK);
  }

  @Benchmark
  public long jox() throws Exception {
    return run(Library.JOX);
  }

  @Benchmark
  public long go(GoPeer go) throws IOException {
    Program program = program();
    return check(program.result, go.call("channels", program.name, program.args));
  }

  @Benchmark
  public long kotlin() throws ReflectiveOperationException {
    Program program = program();
    return check(program.result, KotlinPeer.call("Channels", program.name, program.args));
  }

  static long sum(Library.Pipe pipe, int count) throws InterruptedException {
    long sum = 0;
    for (int i = 0; i < count; i++) {
      sum += pipe.receive();
    }
    return sum;
  }

  private long run(Library library) throws Exception {
    return check(program().result, library.run(() -> main(library)));
  }
}
