package io.gmp.diag;

import io.gmp.Goroutine;
import io.gmp.internal.diag.Dump;
import io.gmp.internal.observation.Sighting;
import java.time.Duration;
import java.util.List;

/** The public face of a sighting. */
record SightedGoroutine(Sighting sighting, long seenAt) implements GoroutineInfo {
  @Override
  public long id() {
    return sighting.id();
  }

  @Override
  public String name() {
    return sighting.name();
  }

  @Override
  public Goroutine.State state() {
    return Goroutine.State.valueOf(sighting.likeness().phase().name());
  }

  @Override
  public String waitReason() {
    return sighting.likeness().waitReason();
  }

  @Override
  public Duration waitTime() {
    return Duration.ofNanos(sighting.stoppedFor(seenAt));
  }

  @Override
  public long parentId() {
    return sighting.parentId();
  }

  @Override
  public String createdBy() {
    return sighting.likeness().creator();
  }

  @Override
  public List<StackTraceElement> stackTrace() {
    return sighting.likeness().frames();
  }

  /** A leak is equal to itself as a later call lists it. */
  @Override
  public boolean equals(Object other) {
    return other instanceof SightedGoroutine seen && sighting.equals(seen.sighting);
  }

  @Override
  public int hashCode() {
    return Long.hashCode(id());
  }

  @Override
  public String toString() {
    return Dump.paragraph(sighting, seenAt);
  }
}
