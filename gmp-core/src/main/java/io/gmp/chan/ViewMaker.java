package io.gmp.chan;

import io.gmp.internal.chan.Channel;
import io.gmp.internal.chan.Views;

/** This package's side of {@link Views}, which loads it by name. */
final class ViewMaker extends Views {
  static {
    install(new ViewMaker());
  }

  @Override
  protected <T> Iterable<T> receiveOnly(Channel<T> channel) {
    return new Chan<>(channel).receiveOnly();
  }
}
