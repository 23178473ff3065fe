package io.gmp.net.internal;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.gmp.internal.poll.Poller;
import io.gmp.internal.poll.PollerHost;
import io.gmp.stress.Meeting;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.spi.AbstractSelectableChannel;
import java.nio.channels.spi.SelectorProvider;
import java.util.Set;
import java.util.function.Consumer;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.Z_Result;

/** A request is never left behind a select or a close. The Selector and channel hold no socket. */
public final class SelectorPollerStress {
  private static final PollerHost OWNER = () -> {};

  private SelectorPollerStress() {}

  private static final class Race {
    final Meeting meeting = new Meeting();
    final NotingSelector selector = new NotingSelector();
    final SelectorPoller poller = new SelectorPoller(OWNER, selector);
    final Descriptor descriptor = new Descriptor(new InertChannel(), "read", "write");

    Race() {
      descriptor.attach(poller);
    }

    void startWaiting() {
      meeting.meet();
      try {
        descriptor.submitToPoller();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  @JCStressTest
  @Outcome(id = "true", expect = ACCEPTABLE, desc = "The request was served, or the select woken")
  @Outcome(expect = FORBIDDEN, desc = "The request waits behind the select")
  @State
  public static class RequestAgainstSelect {
    private final Race race = new Race();

    @Actor
    public void reader() {
      race.startWaiting();
      race.meeting.meet();
    }

    @Actor
    public void poller() {
      race.selector.whileBlocked = race.meeting;
      race.meeting.meet();
      race.poller.poll(Poller.FOREVER);
    }

    @Arbiter
    public void check(Z_Result result) {
      result.r1 = !race.poller.hasWaiters() || race.selector.woken;
    }
  }

  @JCStressTest
  @Outcome(id = "true", expect = ACCEPTABLE, desc = "The reader is told to ask another poller")
  @Outcome(expect = FORBIDDEN, desc = "The reader waits for a closed poller")
  @State
  public static class RequestAgainstClose {
    private final Race race = new Race();

    @Actor
    public void reader() {
      race.startWaiting();
    }

    @Actor
    public void closer() {
      race.meeting.meet();
      race.poller.close();
    }

    @Arbiter
    public void check(Z_Result result) {
      result.r1 = !race.descriptor.input().trySignal();
    }
  }

  /** Has no operation to watch, so a request that has been served leaves nothing pending. */
  private static final class InertChannel extends AbstractSelectableChannel {
    InertChannel() {
      super(null);
    }

    @Override
    public int validOps() {
      return 0;
    }

    @Override
    protected void implCloseSelectableChannel() {}

    @Override
    protected void implConfigureBlocking(boolean block) {}
  }

  private static final class NotingSelector extends Selector {
    Meeting whileBlocked;
    volatile boolean woken;

    @Override
    public int select(Consumer<SelectionKey> action, long timeout) {
      whileBlocked.meet();
      return 0;
    }

    @Override
    public int select(long timeout) {
      throw new UnsupportedOperationException();
    }

    @Override
    public int select() {
      throw new UnsupportedOperationException();
    }

    @Override
    public int selectNow() {
      throw new UnsupportedOperationException();
    }

    @Override
    public Selector wakeup() {
      woken = true;
      return this;
    }

    @Override
    public Set<SelectionKey> keys() {
      return Set.of();
    }

    @Override
    public Set<SelectionKey> selectedKeys() {
      return Set.of();
    }

    @Override
    public boolean isOpen() {
      return true;
    }

    @Override
    public SelectorProvider provider() {
      throw new UnsupportedOperationException();
    }

    @Override
    public void close() {}
  }
}
