package io.gmp.internal.inspect;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class DurationsTest {
  @Test
  void theBucketsTileEveryLongAndNoneIsWiderThanAQuarterOfItsValues() {
    int buckets = new Durations().counts().length;
    long lowest = 0;
    for (int bucket = 0; bucket < buckets; bucket++) {
      long highest = Durations.upperBound(bucket);
      assertEquals(bucket, Durations.bucketOf(lowest));
      assertEquals(bucket, Durations.bucketOf(highest));
      assertTrue(highest - lowest <= lowest / 4);
      lowest = highest + 1;
    }
    assertEquals(Long.MAX_VALUE, Durations.upperBound(buckets - 1));
  }
}
