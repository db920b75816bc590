package wekaplugin.scoring;

import java.util.Arrays;
import java.util.function.UnaryOperator;
import weka.core.Instance;

/** What some attributes add to a row's totals. */
interface Term {
  void addTo(double[] totals, Instance row);

  /** `places` says where each of the model's attributes stands in WEKA's rows. */
  static Term of(Part saved, int[] places, Outcomes outcomes) {
    int[] columns = saved.indices("columns", places.length);
    for (int i = 0; i < columns.length; i++) {
      columns[i] = places[columns[i]];
    }
    switch (saved.text("kind")) {
      case "table":
        return new Table(saved, columns, outcomes.base().length);
      case "formula":
        return formula(Formulas.of(saved), columns);
      case "words":
        return new Words(saved, columns[0], outcomes.base().length);
      case "normal":
        return normal(saved, columns[0], outcomes.base().length);
      case "kernels":
        return new Kernels(saved, columns[0], outcomes.scaled());
      case "label kernels":
        return Kernels.ofLabels(saved, columns[0], outcomes.scaled());
      case "fenced":
        return fenced(of(saved.part("term"), places, outcomes), columns[0], saved.number("low"), saved.number("high"));
      default:
        throw saved.unknownKind();
    }
  }

  /** As model/sums.py. It may have points for only the first totals. */
  static Term formula(UnaryOperator<double[]> points, int[] columns) {
    return (totals, row) -> {
      double[] own = points.apply(Arrays.stream(columns).mapToDouble(row::value).toArray());
      for (int k = 0; k < own.length; k++) {
        totals[k] += own[k];
      }
    };
  }

  static Term fenced(Term term, int column, double low, double high) {
    return (totals, row) -> {
      Instance inside = (Instance) row.copy();
      inside.setValue(column, Math.min(Math.max(row.value(column), low), high));
      term.addTo(totals, inside);
    };
  }

  /** As model/densities/normal.py. */
  static Term normal(Part saved, int column, int classes) {
    double[] means = saved.numbers("means", classes);
    double[] deviations = saved.numbers("deviations", classes);
    return (totals, row) -> {
      for (int k = 0; k < classes && !row.isMissing(column); k++) {
        double z = Math.min(Math.abs(row.value(column) - means[k]) / deviations[k], 1e6);
        totals[k] += -0.5 * z * z - Math.log(deviations[k]);
      }
    };
  }
}
