package wekaplugin.scoring;

import java.util.Arrays;
import java.util.function.UnaryOperator;

/** A link of model/links.py. Its answers are the probabilities, or the prediction and all its quantiles. */
final class Link implements Outcomes {
  private static final double BLUR = 0.05;

  private final double[] base;
  private final double[] allLevels;
  private final boolean isWhole;
  private final UnaryOperator<double[]> answers;

  Link(Part prior) {
    double[] levels = prior.has("levels") ? prior.ascending("levels") : new double[0];
    Part.require(Arrays.stream(levels).allMatch(level -> level > 0 && level < 1), "its levels are out of range");
    base = prior.numbers("base");
    isWhole = prior.has("whole");
    answers = prior.has("steps") ? Formulas.of(prior) : Version2.answers(prior);
    allLevels = new double[levels.length + 2];
    System.arraycopy(levels, 0, allLevels, 1, levels.length);
    allLevels[levels.length + 1] = 1;
  }

  @Override
  public double[] base() {
    return base;
  }

  @Override
  public double point(double[] totals, boolean mode) {
    return answers.apply(Arrays.copyOf(totals, totals.length + 1))[0]; // the variance does not bear on it
  }

  @Override
  public double[] probabilities(double[] totals) {
    return answers.apply(totals);
  }

  @Override
  public double[] quantiles(double[] totals, double... levels) {
    double[] found = distribution(totals);
    return Arrays.stream(levels).map(level -> quantile(found, level))
        .map(x -> isWhole ? Math.floor(x + 0.5) : x).toArray();
  }

  /** Averaged over a narrow window. Mass that the window would carry past an end is folded back. */
  @Override
  public double logDensity(double[] totals, double y) {
    double[] found = distribution(totals);
    double low = found[0];
    double high = found[found.length - 1];
    if (y < low || y > high) {
      return Double.NEGATIVE_INFINITY;
    }
    if (low == high) {
      return Double.POSITIVE_INFINITY;
    }
    double reach = Math.max(BLUR * (quantile(found, 0.95) - quantile(found, 0.05)), 1e-6 * (high - low));
    double mass = mass(found, y - reach, y + reach) + mass(found, low - reach, 2 * low + reach - y)
        + mass(found, 2 * high - reach - y, high + reach);
    return Math.log(Math.max(mass, 1e-300) / (2 * reach));
  }

  /** A row's quantiles at all levels. */
  private double[] distribution(double[] totals) {
    double[] found = Arrays.copyOfRange(answers.apply(totals), 1, allLevels.length + 1);
    for (int k = 1; k < found.length; k++) {
      Part.require(found[k - 1] <= found[k] + 1e-9 * Math.abs(found[k]), "its quantiles are out of order");
    }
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
