package io.gmp.net.internal;

import static io.gmp.internal.timer.Timer.NEVER;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gmp.internal.poll.Poller;
import io.gmp.internal.wait.WaitReason;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.channels.Selector;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SelectorPollerTest {
  @Test
  void aReportIsARepeatOnlyWhileItsWokenReaderHasYetToRun() throws IOException {
    var poller = new SelectorPoller(() -> {}, Selector.open());
    List<Integer> repeats = new ArrayList<>();
    Runnable pollTwice =
        () -> {
          for (int i = 0; i < 2; i++) {
            poller.poll(i == 0 ? Poller.FOREVER : 0);
            repeats.add(poller.repeats());
          }
        };
    var input =
        new Direction("read", WaitReason.IO_WAIT) {
          @Override
          void park(long until) {
            pollTwice.run();
          }

          @Override
          void unpark(Thread thread) {}
        };
    Pipe pipe = Pipe.open();
    try (var source = pipe.source();
        var sink = pipe.sink()) {
      source.configureBlocking(false);
      sink.write(ByteBuffer.allocate(1));
      var descriptor = new Descriptor(source, input, new Direction("write", WaitReason.IO_WAIT));
      descriptor.attach(poller);
      descriptor.awaitInput(NEVER);
      pollTwice.run(); // The byte is still unread, but nobody waits for it.
      assertEquals(List.of(0, 1, 0, 0), repeats);
    } finally {
      poller.close();
    }
  }
}
