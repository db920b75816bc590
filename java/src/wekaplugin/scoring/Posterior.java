package wekaplugin.scoring;

import java.util.Arrays;

/** A posterior over classes, or over the nodes of a numeric target, as model/outcomes.py. */
final class Posterior implements Outcomes {
  private static final int FINE_GRID = 481;
  private static final double MARGIN = 0.1;

  private double[] base;
  private double[] scaled;
  private double[] logPrior;
  private double[] nodes;
  private double[] logWidths;
  private double[] curves;
  private double origin;
  private double hedge;
  private double least = Double.NEGATIVE_INFINITY;
  private double most = Double.POSITIVE_INFINITY;

  Posterior(Part prior, boolean fine) {
    switch (prior.text("kind")) {
      case "class prior":
        base = logPrior = prior.numbers("logs");
        hedge = prior.number("hedge");
        Part.require(hedge >= 0 && hedge < 1, "its hedge is out of range");
        break;
      case "odds prior": // of format version 2
        base = prior.numbers("base");
        logPrior = prior.numbers("logs");
        curves = prior.numbers("curves", (long) base.length * logPrior.length);
        break;
      case "curve prior":
        origin = prior.number("origin");
        nodes = prior.ascending("nodes");
        logPrior = prior.numbers("logs", nodes.length);
        curves = prior.numbers("curves");
        base = new double[curves.length / nodes.length];
        break;
      case "kernel prior":
        spread(prior.number("y_low"), prior.number("y_span"),
            fine ? FINE_GRID : prior.indices("grid_points", FINE_GRID + 1)[0]);
        base = logPrior = Kernels.logSums(prior.part("density"), scaled);
        least = prior.has("least") ? prior.number("least") : least;
        most = prior.has("most") ? prior.number("most") : most;
        break;
      default:
        throw prior.unknownKind();
    }
    logWidths = new double[logPrior.length];
    int last = logPrior.length - 1;
    if (nodes != null && last > 0) {
      Arrays.setAll(logWidths, i -> Math.log((nodes[Math.min(i + 1, last)] - nodes[Math.max(i - 1, 0)]) / 2));
    }
  }

  @Override
  public double[] base() {
    return base;
  }

  @Override
  public double[] scaled() {
    return scaled;
  }

  @Override
  public double[] probabilities(double[] totals) {
    double[] masses = masses(logJoint(totals));
    Arrays.setAll(masses, k -> (1 - hedge) * masses[k] + hedge / masses.length);
    return masses;
  }

  @Override
  public double point(double[] totals, boolean mode) {
    return Numbers.clip(mode ? mode(totals) : mean(totals), least, most);
  }

  private double mean(double[] totals) {
    double[] masses = masses(logJoint(totals));
    double sum = 0;
    for (int i = 0; i < masses.length; i++) {
      sum += masses[i] * nodes[i];
    }
    return origin + sum;
  }

  /** The highest node, refined by the parabola through it and its neighbours. */
  private double mode(double[] totals) {
    double[] logs = logJoint(totals);
    int best = Numbers.argmax(logs);
    double bend = best > 0 && best < logs.length - 1 ? 2 * logs[best] - logs[best - 1] - logs[best + 1] : 0;
    return origin + Numbers.at(nodes, bend > 0 ? best + (logs[best + 1] - logs[best - 1]) / (2 * bend) : best);
  }

  @Override
  public double logDensity(double[] totals, double y) {
    if (y < origin + nodes[0] || y > origin + nodes[nodes.length - 1]) {
      return Double.NEGATIVE_INFINITY;
    }
    if (nodes.length == 1) {
      return Double.POSITIVE_INFINITY;
    }
    double[] logs = logJoint(totals);
    double place = Numbers.place(nodes, y - origin);
    int left = Math.min((int) place, nodes.length - 2);
    double[] ends = {logs[left] + Math.log(left + 1 - place), logs[left + 1] + Math.log(place - left)};
    Numbers.add(logs, 1, logWidths, 0);
    return Numbers.logSumExp(ends) - Numbers.logSumExp(logs);
  }

  /** By the trapezoid rule. */
  @Override
  public double[] quantiles(double[] totals, double... levels) {
    double[] logs = logJoint(totals);
    double peak = Numbers.max(logs);
    double[] density = Arrays.stream(logs).map(log -> Math.exp(log - peak)).toArray();
    double[] cumulative = new double[nodes.length];
    for (int i = 1; i < nodes.length; i++) {
      cumulative[i] = cumulative[i - 1] + (density[i - 1] + density[i]) * (nodes[i] - nodes[i - 1]);
    }
    double total = cumulative[nodes.length - 1];
    return Arrays.stream(levels)
        .map(level -> origin + Numbers.at(nodes, nodes.length == 1 ? 0 : Numbers.place(cumulative, level * total)))
        .toArray();
  }

  private void spread(double low, double span, int points) {
    origin = low - MARGIN * span;
    double high = low + (1 + MARGIN) * span;
    int steps = high > origin ? points - 1 : 0;
    double step = (high - origin) / Math.max(steps, 1);
    nodes = new double[steps + 1];
    scaled = new double[steps + 1];
    Arrays.setAll(nodes, i -> i == steps ? high - origin : i * step);
    Arrays.setAll(scaled, i -> ((i == steps ? high : i * step + origin) - low) / (span == 0 ? 1 : span));
  }

  private double[] logJoint(double[] totals) {
    if (curves == null) {
      return totals.clone();
    }
    double[] logs = logPrior.clone();
    for (int t = 0; t < totals.length; t++) {
      Numbers.add(logs, totals[t], curves, t * logs.length);
    }
    return logs;
  }

  /** In place: each outcome's share of the posterior. */
  private double[] masses(double[] logs) {
    Numbers.add(logs, 1, logWidths, 0);
    double peak = Numbers.max(logs);
    double total = 0;
    for (int i = 0; i < logs.length; i++) {
      logs[i] = Math.exp(logs[i] - peak);
      total += logs[i];
    }
    for (int i = 0; i < logs.length; i++) {
      logs[i] /= total;
    }
    return logs;
  }
}
