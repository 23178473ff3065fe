package io.gmp.internal.chan;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** Makes the public views of a channel. They lie above this package, and supply the maker. */
public abstract class Views {
  private static @Nullable Views installed;

  private static final class Holder {
    static final Views INSTANCE = load();

    private static Views load() {
      try {
        Class.forName("io.gmp.chan.ViewMaker");
      } catch (ClassNotFoundException e) {
        throw new LinkageError("gmp-core is incomplete", e);
      }
      return requireNonNull(installed);
    }
  }

  /** For the one implementation. */
  protected Views() {}

  /** Called by the implementation's class initialiser. */
  protected static void install(Views views) {
    installed = views;
  }

  static Views get() {
    return Holder.INSTANCE;
  }

  /** Returns a {@code ReceiveChan} that cannot be cast to anything that sends. */
  protected abstract <T> Iterable<T> receiveOnly(Channel<T> channel);
}
