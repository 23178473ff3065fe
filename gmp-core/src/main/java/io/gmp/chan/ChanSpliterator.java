package io.gmp.chan;

import java.util.Iterator;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Never splits. The JDK's would first receive a thousand elements, and might not use them. */
final class ChanSpliterator<T> extends Spliterators.AbstractSpliterator<T> {
  private final Iterator<T> elements;

  ChanSpliterator(Iterator<T> elements) {
    super(Long.MAX_VALUE, ORDERED | NONNULL | CONCURRENT);
    this.elements = elements;
  }

  @Override
  public boolean tryAdvance(Consumer<? super T> action) {
    if (!elements.hasNext()) {
      return false;
    }
    action.accept(elements.next());
    return true;
  }

  @Override
  public @Nullable Spliterator<T> trySplit() {
    return null;
  }
}
