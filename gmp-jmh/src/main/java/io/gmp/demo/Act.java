package io.gmp.demo;

import java.util.List;
import java.util.Locale;

/**
 * One part of the demo. It takes a few seconds, checks its own result, and reports what it
 * measured.
 */
interface Act {
  /** What it is about to do. */
  String title();

  List<Row> perform() throws Exception;

  /** A line of the closing table. */
  record Row(String what, String result) {
    @SuppressWarnings("AnnotateFormatMethod")
    static Row of(String what, String format, Object... figures) {
      return new Row(what, String.format(Locale.ROOT, format, figures));
    }
  }
}
