package io.gmp.bench.harness;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;
import java.util.stream.Stream;
import org.openjdk.jmh.util.ListStatistics;
import org.openjdk.jmh.util.Statistics;

/**
 * A mean and the standard deviation across JVMs, which is NaN if there was only one.
 *
 * <p>The samples of one JVM share its compiled code and its heap's layout, and so agree better than
 * JVMs do. Each JVM therefore counts as one sample.
 */
record Estimate(double mean, double error) {
  private static final int SIGNIFICANT_DIGITS = 3;

  /** Takes the samples of each JVM. */
  static Estimate acrossJvms(Stream<Statistics> jvms) {
    var samples = new ListStatistics(jvms.mapToDouble(Statistics::getMean).toArray());
    return new Estimate(samples.getMean(), samples.getStandardDeviation());
  }

  /** The quotient of two independent estimates, with the error propagated to first order. */
  Estimate over(Estimate divisor) {
    double ratio = mean / divisor.mean;
    return new Estimate(ratio, Math.hypot(error, ratio * divisor.error) / Math.abs(divisor.mean));
  }

  @Override
  public String toString() {
    if (!Double.isFinite(mean)) {
      return "n/a";
    }
    var rounded = BigDecimal.valueOf(mean).round(new MathContext(SIGNIFICANT_DIGITS));
    int wholeDigits = rounded.precision() - rounded.scale();
    String format = "%,." + Math.clamp(SIGNIFICANT_DIGITS - wholeDigits, 0, 3) + "f";
    return Double.isNaN(error)
        ? String.format(Locale.ROOT, format, mean)
        : String.format(Locale.ROOT, format + " +- " + format, mean, error);
  }
}
