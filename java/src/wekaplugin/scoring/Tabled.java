package wekaplugin.scoring;

import java.util.Arrays;

/** A table from the total to the prediction and its quantiles, as model/totals.py. */
final class Tabled implements Outcomes {
  private static final double BLUR = 0.05;

  private final double[] base;
  private final double[] lines;
  private final double[] predictions;
  private final double[] quantiles;
  private final double[] allLevels;
  private final double low;
  private final double high;
  private final boolean isLog;

  Tabled(Part prior) {
    double[] levels = prior.ascending("levels");
    base = prior.numbers("base");
    lines = prior.ascending("totals");
    predictions = prior.numbers("predictions", lines.length);
    quantiles = prior.numbers("quantiles", (long) lines.length * levels.length);
    low = prior.number("low");
    high = prior.number("high");
    isLog = prior.text("kind").equals("log prior");
    allLevels = new double[levels.length + 2];
    System.arraycopy(levels, 0, allLevels, 1, levels.length);
    allLevels[levels.length + 1] = 1;
    Part.require(levels[0] > 0 && levels[levels.length - 1] < 1, "its levels are out of range");
    Part.require(low <= high, "its quantiles are out of order");
    for (int i = 1; i < quantiles.length; i++) {
      Part.require(i % levels.length == 0 || quantiles[i - 1] <= quantiles[i], "its quantiles are out of order");
    }
  }

  @Override
  public double[] base() {
    return base;
  }

  @Override
  public double point(double[] totals, boolean mode) {
    return isLog ? Math.exp(Numbers.clip(totals[0], -350, 350))
        : Numbers.at(predictions, Numbers.place(lines, totals[0]));
  }

  @Override
  public double[] quantiles(double[] totals, double... levels) {
    double[] found = distribution(totals);
    return Arrays.stream(levels).map(level -> quantile(found, level)).toArray();
  }

  /** Averaged over a narrow window. Mass that the window would carry past an end is folded back. */
  @Override
  public double logDensity(double[] totals, double y) {
    if (y < low || y > high) {
      return Double.NEGATIVE_INFINITY;
    }
    if (low == high) {
      return Double.POSITIVE_INFINITY;
    }
    double[] found = distribution(totals);
    double reach = Math.max(BLUR * (quantile(found, 0.95) - quantile(found, 0.05)), 1e-6 * (high - low));
    double mass = mass(found, y - reach, y + reach) + mass(found, low - reach, 2 * low + reach - y)
        + mass(found, 2 * high - reach - y, high + reach);
    return Math.log(Math.max(mass, 1e-300) / (2 * reach));
  }

  /** A row's quantiles at all levels. */
  private double[] distribution(double[] totals) {
    int count = allLevels.length - 2;
    double place = Numbers.place(lines, totals[0]);
    int left = Math.min((int) place, lines.length - 2);
    double ratio = isLog ? point(totals, false) / Numbers.at(predictions, place) : 1;
    double[] inner = new double[count];
    Arrays.setAll(inner, k -> {
      double own = quantiles[left * count + k];
      return ratio * (own + (place - left) * (quantiles[(left + 1) * count + k] - own));
    });
    if (totals.length > 1) {
      double median = inner[count / 2];
      double stretch = Math.exp(Numbers.clip(totals[1], -50, 50));
      Arrays.setAll(inner, k -> median + (inner[k] - median) * stretch);
    }
    double[] found = new double[count + 2];
    Arrays.setAll(found, k -> k == 0 ? low : k > count ? high : Numbers.clip(inner[k - 1], low, high));
    return found;
  }

  private double quantile(double[] found, double level) {
    return Numbers.at(found, Numbers.place(allLevels, level));
  }

  private double mass(double[] found, double from, double to) {
    return Math.max(upTo(found, to) - upTo(found, from), 0);
  }

  private double upTo(double[] found, double y) {
    int passed = Numbers.countBelow(found, Math.nextUp(y));
    if (passed == 0 || passed == found.length) {
      return passed == 0 ? 0 : 1;
    }
    double ahead = (y - found[passed - 1]) / (found[passed] - found[passed - 1]);
    return allLevels[passed - 1] + ahead * (allLevels[passed] - allLevels[passed - 1]);
  }
}
