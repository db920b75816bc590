package wekaplugin.scoring;

import java.util.Arrays;
import java.util.function.UnaryOperator;

/** A model file of format version 2 has no formulas, and must still score where there is no Python. */
final class Version2 {
  private Version2() {}

  /** As `Formulas.of`, for its table from the total. */
  static UnaryOperator<double[]> answers(Part prior) {
    int count = prior.numbers("levels").length;
    double[] lines = prior.ascending("totals");
    double[] predictions = prior.numbers("predictions", lines.length);
    double[] quantiles = prior.numbers("quantiles", (long) lines.length * count);
    double low = prior.number("low");
    double high = prior.number("high");
    return totals -> {
      double place = Numbers.place(lines, totals[0]);
      double[] found = new double[count + 3];
      for (int k = 0; k < count; k++) {
        int level = k;
        double[] curve = new double[lines.length];
        Arrays.setAll(curve, line -> quantiles[line * count + level]);
        found[k + 2] = Numbers.at(curve, place);
      }
      double median = found[count / 2 + 2];
      double stretch = totals.length > 1 ? Math.exp(Numbers.clip(totals[1], -50, 50)) : 1;
      Arrays.setAll(found, k -> Numbers.clip(median + (found[k] - median) * stretch, low, high));
      found[0] = Numbers.at(predictions, place);
      found[1] = low;
      found[count + 2] = high;
      return found;
    };
  }
}
