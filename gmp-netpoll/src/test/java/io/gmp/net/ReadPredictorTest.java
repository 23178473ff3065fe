package io.gmp.net;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each test starts in a quick exchange, where first attempts are being skipped. */
class ReadPredictorTest {
  private static final long MICROS = 1_000;

  private final ReadPredictor predictor = new ReadPredictor();
  private long now;

  @BeforeEach
  void exchangeQuickly() {
    assertEquals("ttttttttts", exchanges(10));
  }

  /** Returns a letter for each read: whether it tried the socket first, or skipped that. */
  private String exchanges(int count) {
    var reads = new StringBuilder();
    for (int i = 0; i < count; i++) {
      reads.append(predictor.shouldWaitFirst(now) ? 's' : 't');
      readAfter(100 * MICROS, true);
      predictor.recordWrite();
    }
    return reads.toString();
  }

  private void readAfter(long wait, boolean emptied) {
    predictor.recordWaitedRead(now, now + wait, emptied);
    now += wait;
  }

  @Test
  void everyEighthReadTries() {
    assertEquals("sssssstssssssst", exchanges(15));
  }

  @Test
  void bytesThatMayBeOldAreReadAtOnce() {
    assertTrue(predictor.shouldWaitFirst(now + 49 * MICROS));
    assertFalse(predictor.shouldWaitFirst(now + 50 * MICROS));
  }

  @Test
  void aReadThatFollowsNoWriteTries() {
    readAfter(100 * MICROS, true);
    assertFalse(predictor.shouldWaitFirst(now));
  }

  @Test
  void findingBytesStartsOver() {
    predictor.recordImmediateRead();
    assertStartsOver();
  }

  @Test
  void aLongWaitStartsOver() {
    readAfter(5_000 * MICROS, true);
    assertStartsOver();
  }

  @Test
  void aFullBufferStartsOver() {
    readAfter(100 * MICROS, false);
    assertStartsOver();
  }

  private void assertStartsOver() {
    predictor.recordWrite();
    assertEquals("ttttttttts", exchanges(10));
  }
}
