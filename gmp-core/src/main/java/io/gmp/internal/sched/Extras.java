package io.gmp.internal.sched;

import io.gmp.internal.concurrent.CompiledFlag;
import org.jspecify.annotations.Nullable;

/**
 * What only some goroutines have: labels, a lane, and an account of their running time. It takes
 * the place of the class loader in {@link G#inherited}, so that other goroutines are no larger for
 * it.
 *
 * <p>A goroutine's spawner writes it until the spawn, and after that whoever runs the goroutine.
 */
public final class Extras {
  /** On from the first time that anybody in the JVM has something to pass on. */
  private static final CompiledFlag INHERITED = new CompiledFlag();

  /** What the spawns of a plain thread inherit. */
  private static final ThreadLocal<@Nullable Extras> OF_PLAIN_THREAD = new ThreadLocal<>();

  @Nullable ClassLoader loader;

  /** Null for none, so that a program with no label never loads that class. */
  @Nullable Labels labels;

  /** Null in the default lane. Others read it racily, or after finding the goroutine queued. */
  @Nullable Membership membership;

  /** The entry that its lane refused after a wait. The goroutine then runs only to fail. */
  Membership.@Nullable Entry refused;

  // The account, which Meter keeps. The meter is null unless the goroutine has one.
  @Nullable Meter meter;
  volatile long time;

  /** The block profile's; see {@link G#setJdkWaitBegan}. */
  long jdkWaitBegan;

  Extras(@Nullable ClassLoader loader) {
    this.loader = loader;
  }

  /** Returns what a goroutine made by the caller inherits: a class loader, null, or new extras. */
  public static @Nullable Object inherit() {
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    if (INHERITED.isOn()) {
      Extras parent = ofCaller();
      if (parent != null && parent.passesOn()) {
        return parent.forChild(loader);
      }
    }
    return loader;
  }

  private boolean passesOn() {
    return labels != null || membership != null;
  }

  /** Returns new extras with all that a child inherits from these. */
  Extras forChild(@Nullable ClassLoader childsLoader) {
    Extras child = new Extras(childsLoader);
    child.labels = labels;
    child.membership = membership == null ? null : membership.forChild();
    return child;
  }

  private static @Nullable Extras ofCaller() {
    M m = M.current();
    if (m != null) {
      G g = m.goroutine();
      return g == null ? null : g.extras();
    }
    return OF_PLAIN_THREAD.get();
  }

  /** Returns whether {@code g} has labels. Compiles to nothing until anybody has had some. */
  static boolean isLabelled(G g) {
    return INHERITED.isOn() && g.inherited instanceof Extras extras && extras.labels != null;
  }

  /** Returns the labels of the calling goroutine or plain thread. */
  public static Labels callersLabels() {
    Extras own = ofCaller();
    Labels labels = own == null ? null : own.labels;
    return labels == null ? Labels.NONE : labels;
  }

  /** Replaces the labels of the calling goroutine or plain thread. */
  public static void setCallersLabels(Labels labels) {
    startInheriting();
    M m = M.current();
    G g = m == null ? null : m.goroutine();
    if (m != null && g != null) {
      g.ensureExtras().labels = labels.isEmpty() ? null : labels;
      m.probes.labelled(g);
    } else if (labels.isEmpty()) {
      OF_PLAIN_THREAD.remove();
    } else {
      Extras own = new Extras(null);
      own.labels = labels;
      OF_PLAIN_THREAD.set(own);
    }
  }

  /** Call before there are extras that {@link #passesOn pass something on}. */
  static void startInheriting() {
    INHERITED.set(true);
  }

  /** Called at the goroutine's end. Its handle then keeps only the account. */
  void forgetInherited() {
    loader = null;
    labels = null;
    membership = null;
    refused = null;
  }
}
