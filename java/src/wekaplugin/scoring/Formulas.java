package wekaplugin.scoring;

import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleBinaryOperator;
import java.util.function.ToDoubleBiFunction;
import java.util.function.UnaryOperator;

/** The expression tree of model/expression.py, as steps that each read the totals or earlier steps. */
final class Formulas {
  private Formulas() {}

  private interface Step extends ToDoubleBiFunction<double[], double[]> {}

  /** From a row's totals to its answers. */
  static UnaryOperator<double[]> of(Part saved) {
    List<Part> parts = saved.parts("steps");
    Step[] steps = new Step[parts.size()];
    Arrays.setAll(steps, at -> step(parts.get(at), parts.get(at).indices("arguments", at)));
    int[] answers = saved.indices("answers", steps.length);
    return totals -> {
      double[] values = new double[steps.length];
      Arrays.setAll(values, at -> steps[at].applyAsDouble(totals, values));
      return Arrays.stream(answers).mapToDouble(at -> values[at]).toArray();
    };
  }

  private static Step step(Part saved, int[] from) {
    double value = saved.has("value") ? saved.number("value") : 0;
    switch (saved.text("kind")) {
      case "number": return (totals, values) -> value;
      case "total": return (totals, values) -> totals[(int) value];
      case "exp": return (totals, values) -> Math.exp(values[from[0]]);
      case "log": return (totals, values) -> Math.log(values[from[0]]);
      case "sqrt": return (totals, values) -> Math.sqrt(values[from[0]]);
      case "isnan": return (totals, values) -> Double.isNaN(values[from[0]]) ? 1 : 0;
      case "where": return (totals, values) -> values[from[values[from[0]] != 0 ? 1 : 2]];
      case "add": return chained(from, Double::sum);
      case "subtract": return chained(from, (a, b) -> a - b);
      case "multiply": return chained(from, (a, b) -> a * b);
      case "divide": return chained(from, (a, b) -> a / b);
      case "power": return chained(from, Math::pow);
      case "minimum": return chained(from, Math::min);
      case "maximum": return chained(from, Math::max);
      case "greater_equal": return chained(from, (a, b) -> a >= b ? 1 : 0);
      case "look up":
        Table table = new Table(saved, from, 1);
        return (totals, values) -> table.read(at -> values[at]);
      default: throw saved.unknownKind();
    }
  }

  private static Step chained(int[] from, DoubleBinaryOperator function) {
    return (totals, values) -> {
      double found = values[from[0]];
      for (int i = 1; i < from.length; i++) {
        found = function.applyAsDouble(found, values[from[i]]);
      }
      return found;
    };
  }
}
