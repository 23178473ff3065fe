package io.gmp.bench.harness;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gmp.bench.harness.Table.Better;
import io.gmp.bench.harness.Table.Metric;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.openjdk.jmh.util.ListStatistics;

class TableTest {
  private static final Metric TIME = new Metric("time", "ns", Better.LOWER);
  private static final Metric RATE = new Metric("rate", "1/s", Better.HIGHER);

  @Test
  void aLeadAboveOneAlwaysFavoursGmp() {
    var table = new Table();
    table.put("a", TIME, new Estimate(200, 8));
    table.put("gmp", TIME, new Estimate(100, 3));
    table.put("a", RATE, new Estimate(5_000, Double.NaN));
    table.put("gmp", RATE, new Estimate(2_500, Double.NaN));
    assertEquals(
        List.of(
            "|     | time, ns |   gmp's lead | rate, 1/s | gmp's lead |",
            "| --: | -------: | -----------: | --------: | ---------: |",
            "| gmp | 100 +- 3 |              |     2,500 |            |",
            "|   a | 200 +- 8 | 2.00 +- 0.10 |     5,000 |      0.500 |"),
        table.toString().lines().toList());
  }

  @Test
  void anErrorIsAcrossJvmsHoweverWellTheSamplesOfEachAgree() {
    assertEquals("20.0 +- 10.0", acrossJvms(10, 20, 30).toString());
    assertEquals("10.0", acrossJvms(10).toString());
  }

  private static Estimate acrossJvms(double... means) {
    return Estimate.acrossJvms(
        Arrays.stream(means).mapToObj(mean -> new ListStatistics(new double[] {mean, mean, mean})));
  }

  @Test
  void aRatioToZeroIsNotANumber() {
    assertEquals("n/a", TIME.lead(new Estimate(0, 0), new Estimate(1, 0)));
  }
}
