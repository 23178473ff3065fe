package io.gmp.internal.inspect.format;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class DebugOptionsTest {
  private static final DebugOptions NONE = new DebugOptions(0, false, false, false);

  private final List<String> warnings = new ArrayList<>();

  private DebugOptions parse(String property, String variable) {
    return DebugOptions.parse(property, variable, warnings::add);
  }

  @Test
  void spacesCaseAndEmptyPartsDoNotMatter() {
    assertEquals(
        new DebugOptions(50, true, false, false),
        parse(" SchedTrace = +050 ,, scheddetail=1,", null));
    assertEquals(NONE, parse("", " "));
    assertEquals(NONE, parse("schedtrace=", null));
    assertEquals(List.of(), warnings);
  }

  @Test
  void thePropertyWinsAndThenTheLaterPair() {
    assertEquals(
        new DebugOptions(0, true, true, false),
        parse("schedtrace=5,schedtrace=0,deadlock=1", "schedtrace=7,scheddetail=1"));
  }

  @Test
  void namesThatOnlyGoKnowsAreAMistakeOnlyInTheProperty() {
    assertEquals(NONE, parse("schedtrce=1", "gctrace=1,http2debug"));
    assertEquals(
        List.of(
            "ignoring \"schedtrce=1\" in gmp.debug: expected one of schedtrace, scheddetail,"
                + " deadlock, accounting"),
        warnings);
  }

  @Test
  void aBadValueIsNamedAndIgnored() {
    for (String bad :
        List.of("schedtrace", "schedtrace=1s", "schedtrace=-1", "schedtrace=9999999999")) {
      warnings.clear();
      assertEquals(new DebugOptions(7, false, false, false), parse(bad, "schedtrace=7"));
      assertEquals(
          List.of(
              "ignoring \""
                  + bad
                  + "\" in gmp.debug: expected schedtrace=N, where N is a whole number"),
          warnings);
    }
  }
}
