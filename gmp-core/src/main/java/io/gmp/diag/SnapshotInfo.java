package io.gmp.diag;

import io.gmp.Goroutine;
import io.gmp.internal.inspect.Blocker;
import io.gmp.internal.inspect.GoroutineSnapshot;
import io.gmp.internal.inspect.format.Dump;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The public face of a snapshot. */
record SnapshotInfo(GoroutineSnapshot snapshot, long seenAt) implements GoroutineInfo {
  @Override
  public long id() {
    return snapshot.id();
  }

  @Override
  public String name() {
    return snapshot.name();
  }

  @Override
  public long threadId() {
    return snapshot.threadId();
  }

  @Override
  public Map<String, String> labels() {
    return snapshot.labels().asMap();
  }

  @Override
  public String lane() {
    return snapshot.lane();
  }

  @Override
  public Goroutine.State state() {
    return Goroutine.State.valueOf(snapshot.key().phase().name());
  }

  @Override
  public String waitReason() {
    return snapshot.key().waitReason();
  }

  @Override
  public String waitsFor() {
    Blocker blocker = snapshot.key().blocker();
    return blocker == null ? "" : blocker.type();
  }

  @Override
  public long ownerId() {
    Blocker blocker = snapshot.key().blocker();
    Blocker.Owner owner = blocker == null ? null : blocker.owner();
    return owner == null ? 0 : owner.goroutineId();
  }

  @Override
  public Duration waitTime() {
    return Duration.ofNanos(snapshot.stoppedFor(seenAt));
  }

  @Override
  public long parentId() {
    return snapshot.parentId();
  }

  @Override
  public String createdBy() {
    return snapshot.key().creator();
  }

  @Override
  public List<StackTraceElement> stackTrace() {
    return snapshot.key().frames();
  }

  /** A leak is equal to itself as a later call lists it. */
  @Override
  public boolean equals(Object other) {
    return other instanceof SnapshotInfo seen && snapshot.equals(seen.snapshot);
  }

  @Override
  public int hashCode() {
    return Long.hashCode(id());
  }

  @Override
  public String toString() {
    return Dump.paragraph(snapshot, seenAt);
  }
}
