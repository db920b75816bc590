package wekaplugin.scoring;

import java.util.function.UnaryOperator;

/** How a class is chosen, as model/rules.py. */
final class Rules {
  private Rules() {}

  /** WEKA predicts the likeliest class, so any other rule must give its choice all the probability. */
  static UnaryOperator<double[]> of(Part saved, int classes) {
    switch (saved.text("kind")) {
      case "likeliest":
        return UnaryOperator.identity();
      case "threshold":
        int positive = saved.indices("positive", classes)[0];
        double threshold = saved.number("threshold");
        return probabilities -> {
          double[] merits = probabilities.clone();
          merits[positive] = probabilities[positive] >= threshold ? 2 : -1;
          return onlyBest(merits);
        };
      case "least cost":
        double[] costs = saved.numbers("costs", (long) classes * classes);
        return probabilities -> {
          double[] merits = new double[classes];
          for (int actual = 0; actual < classes; actual++) {
            Numbers.add(merits, -probabilities[actual], costs, actual * classes);
          }
          return onlyBest(merits);
        };
      default:
        throw saved.unknownKind();
    }
  }

  private static double[] onlyBest(double[] merits) {
    double[] chosen = new double[merits.length];
    chosen[Numbers.argmax(merits)] = 1;
    return chosen;
  }
}
