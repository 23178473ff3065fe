package io.gmp.internal.concurrent;

/**
 * Puts a cache line of padding at the start of an object. The collector packs objects side by side,
 * and those that different Ps write at every switch must not share a line.
 */
@SuppressWarnings("unused")
public abstract class Padded {
  private int gapAfterHeader;
  private long pad0;
  private long pad1;
  private long pad2;
  private long pad3;
  private long pad4;
  private long pad5;
  private long pad6;

  /** Creates the padding. */
  protected Padded() {}
}
