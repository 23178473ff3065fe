package com.acme.generated;

/** A class with a loop, for package lists to leave out. */
public final class Table {
  private Table() {}

  public static int sum(int count) {
    int sum = 0;
    for (int i = 0; i < count; i++) {
      sum += i;
    }
    return sum;
  }
}
