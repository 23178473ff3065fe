package io.gmp;

import static java.util.Objects.requireNonNull;

import io.gmp.internal.parallel.Forks;
import io.gmp.internal.parallel.Loop;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Fork/join without a cut-off. The pieces of a call run inline, one after another, and move to a
 * goroutine of their own only when a P has nothing else to do. Go has no equivalent.
 *
 * {@snippet :
 * void sort(int[] a, int from, int to) throws InterruptedException {
 *   if (to - from > 1) {
 *     int middle = partition(a, from, to);
 *     Parallel.invoke(() -> sort(a, from, middle), () -> sort(a, middle + 1, to));
 *   }
 * }
 * }
 *
 * <ul>
 *   <li>Pieces may block and may make further calls, but must not wait for each other.
 *   <li>No piece outlives its call. Pieces see the caller's scoped values, and the caller sees all
 *       that the pieces wrote.
 *   <li>A failure stops the call's pieces that have not started, and waits for those that have. The
 *       first is thrown, with later ones suppressed: an unchecked one as it is, and a checked one
 *       as the cause of a {@link java.util.concurrent.CompletionException}.
 *   <li>An interrupt does the same, and is passed on to the pieces that are running.
 *   <li>A call uses the caller's scheduler. From a plain thread it runs as a goroutine of the
 *       default scheduler, while that thread waits.
 * </ul>
 */
public final class Parallel {
  private Parallel() {}

  /**
   * Runs two pieces, side by side if a P is idle, and returns when both have ended.
   *
   * @param first a piece that starts at once
   * @param second a piece that an idle P may take meanwhile
   * @throws InterruptedException if the caller is interrupted
   */
  public static void invoke(Body first, Body second) throws InterruptedException {
    requireNonNull(first, "first");
    requireNonNull(second, "second");
    Forks.invoke(first, second);
  }

  /**
   * Runs {@code body} once for each index, in no particular order.
   *
   * @param from the first index
   * @param to one more than the last; the range is empty unless this exceeds {@code from}
   * @param body a piece for each index
   * @throws InterruptedException if the caller is interrupted
   */
  public static void forEach(int from, int to, IntBody body) throws InterruptedException {
    requireNonNull(body, "body");
    Loop.run(from, to, body);
  }

  /**
   * Applies {@code function} to each element, for work that computes.
   *
   * @param <T> the elements
   * @param <R> the results
   * @param input the elements, which are copied first
   * @param function a piece for each element
   * @return the results, in the input's order; unmodifiable, and may hold nulls
   * @throws InterruptedException if the caller is interrupted
   */
  public static <T extends @Nullable Object, R extends @Nullable Object> List<R> map(
      Collection<? extends T> input, Fn<? super T, ? extends R> function)
      throws InterruptedException {
    Mapping<T, R> mapping = new Mapping<>(input, function);
    forEach(0, mapping.size(), mapping);
    return mapping.results();
  }

  /**
   * Applies {@code function} to each element on a fixed number of goroutines, for work that blocks.
   * These start whether or not a P is idle.
   *
   * @param <T> the elements
   * @param <R> the results
   * @param input the elements, which are copied first
   * @param workers how many elements to work on at once; at least 1
   * @param function a piece for each element
   * @return the results, in the input's order; unmodifiable, and may hold nulls
   * @throws InterruptedException if the caller is interrupted
   */
  public static <T extends @Nullable Object, R extends @Nullable Object> List<R> map(
      Collection<? extends T> input, int workers, Fn<? super T, ? extends R> function)
      throws InterruptedException {
    if (workers < 1) {
      throw new IllegalArgumentException("workers must be at least 1: " + workers);
    }
    Mapping<T, R> mapping = new Mapping<>(input, function);
    Loop.runOnWorkers(workers, mapping.size(), mapping);
    return mapping.results();
  }

  private static final class Mapping<T extends @Nullable Object, R extends @Nullable Object>
      implements IntBody {
    private final Fn<? super T, ? extends R> function;

    /** Each element, until its result replaces it. */
    private final @Nullable Object[] slots;

    Mapping(Collection<? extends T> input, Fn<? super T, ? extends R> function) {
      this.function = requireNonNull(function, "function");
      slots = requireNonNull(input, "input").toArray(new Object[0]);
    }

    int size() {
      return slots.length;
    }

    @Override
    @SuppressWarnings({"unchecked", "NullAway"})
    public void execute(int index) throws Exception {
      slots[index] = function.apply((T) slots[index]);
    }

    @SuppressWarnings({"unchecked", "NullAway"})
    List<R> results() {
      return (List<R>) Collections.unmodifiableList(Arrays.asList(slots));
    }
  }
}
