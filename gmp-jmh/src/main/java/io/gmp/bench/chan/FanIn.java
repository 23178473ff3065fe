package io.gmp.bench.chan;

import com.softwaremill.jox.Channel;
import com.softwaremill.jox.SelectClause;
import io.gmp.Go;
import io.gmp.bench.harness.GoPeer;
import io.gmp.bench.harness.KotlinPeer;
import io.gmp.bench.harness.Work;
import io.gmp.chan.Chan;
import io.gmp.chan.Select;
import java.io.IOException;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;

/**
 * One task selects over channels that have a producer each. An operation is one element. The JDK
 * has no select; those of Jox and Kotlin prefer the first ready case.
 */
@OperationsPerInvocation(FanIn.ELEMENTS)
public class FanIn extends Work {
  static final int ELEMENTS = 40_000;

  @Param({"2", "8"})
  public int channels;

  @Param("0")
  public int capacity;

  @Benchmark
  public long gmp() throws Exception {
    return check(ELEMENTS, Library.GMP.run(this::selectWithGmp));
  }

  private long selectWithGmp() throws InterruptedException {
    var select = new Select();
    int each = ELEMENTS / channels;
    for (int c = 0; c < channels; c++) {
      Chan<Long> chan = Chan.buffered(capacity);
      select.receive(chan);
      Go.spawn(
          () -> {
            for (int i = 0; i < each; i++) {
              chan.send(1L);
            }
          });
    }
    long sum = 0;
    for (int i = 0; i < ELEMENTS; i++) {
      sum += (Long) ((Select.ReceiveCase<?>) select.await()).value();
    }
    return sum;
  }

  @Benchmark
  public long jox() throws Exception {
    return check(ELEMENTS, Library.JOX.run(this::selectWithJox));
  }

  private long selectWithJox() throws InterruptedException {
    var clauses = new SelectClause<?>[channels];
    int each = ELEMENTS / channels;
    for (int c = 0; c < channels; c++) {
      Channel<Long> channel = Library.joxChannel(capacity);
      clauses[c] = channel.receiveClause();
      Library.JOX.spawn(
          () -> {
            for (int i = 0; i < each; i++) {
              channel.send(1L);
            }
          });
    }
    long sum = 0;
    for (int i = 0; i < ELEMENTS; i++) {
      sum += (Long) com.softwaremill.jox.Select.<Object>select(clauses);
    }
    return sum;
  }

  @Benchmark
  public long go(GoPeer go) throws IOException {
    return check(ELEMENTS, go.call("channels", "fanIn" + channels, capacity, ELEMENTS));
  }

  @Benchmark
  public long kotlin() throws ReflectiveOperationException {
    return check(ELEMENTS, KotlinPeer.call("Channels", "fanIn", channels, capacity, ELEMENTS));
  }
}
