package wekaplugin.scoring;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.WekaException;

/** Applies any model of wekaplugin/model/ to WEKA's rows, with no Python. Threads may share one. */
public final class Scorer {
  private static final double LARGEST_VALUE = 1e150;
  private static final int TOTALS_AT_ONCE = 1_000_000;

  private final Instances header;
  private final Part saved;
  private final int[] classes;
  private final boolean predictsMode;
  private final UnaryOperator<double[]> rule;
  private final Sum coarse;
  private final Outcomes calibration;
  private final Table[] widening;
  private volatile Sum fine;

  private Scorer(Part saved, Instances header) {
    this.saved = saved;
    this.header = header;
    classes = saved.indices("classes", header.numClasses());
    Part.require(Arrays.stream(classes).distinct().count() == classes.length, "it names a class twice");
    predictsMode = saved.text("prediction").equals("mode");
    rule = Rules.of(saved.part("rule"), classes.length);
    coarse = new Sum(false);
    Part model = saved.part("model");
    calibration = model.has("calibration") ? new Link(model.part("calibration")) : null;
    int[] places = saved.indices("places", header.numAttributes());
    widening = (model.has("widening") ? model.parts("widening") : Collections.<Part>emptyList()).stream()
        .map(table -> new Table(table, new int[] {places[table.indices("columns", places.length)[0]]}, 1))
        .toArray(Table[]::new);
  }

  /** `tables` is what wekaplugin/bridge/worker/scoring.py wrote for rows with this header. */
  public static Scorer of(Object tables, Instances header) throws WekaException {
    try {
      return new Scorer(new Part(tables), header);
    } catch (RuntimeException failure) {
      throw damaged(failure);
    }
  }

  /** For each row, the probabilities of the declared classes, or the one predicted number. */
  public double[][] distributions(List<Instance> rows) throws WekaException {
    double[][] result = new double[rows.size()][];
    int step = Math.max(1, TOTALS_AT_ONCE / Math.max(coarse.base.length, 1));
    for (int start = 0; start < result.length; start += step) {
      List<Instance> some = rows.subList(start, Math.min(start + step, result.length));
      double[][] answers = scored(some, () -> {
        double[][] totals = coarse.totals(some);
        Arrays.setAll(totals, i -> distribution(totals[i]));
        return totals;
      });
      System.arraycopy(answers, 0, result, start, answers.length);
    }
    return result;
  }

  public double logDensity(Instance row, double value) throws WekaException {
    List<Instance> rows = Collections.singletonList(row);
    return Double.isNaN(value) ? value
        : scored(rows, () -> new double[][] {{fine().outcomes.logDensity(fineTotals(rows), value)}})[0][0];
  }

  /** The central interval that holds this share of the posterior. */
  public double[] interval(Instance row, double coverage) throws WekaException {
    if (!(coverage > 0 && coverage < 1)) {
      throw new WekaException("coverage must lie between 0 and 1, not " + coverage);
    }
    List<Instance> rows = Collections.singletonList(row);
    double[] levels = {(1 - coverage) / 2, (1 + coverage) / 2};
    return scored(rows, () -> new double[][] {quantiles(rows, levels)})[0];
  }

  /** Of one row. Those of a calibrated model are as in model/model.py. */
  private double[] quantiles(List<Instance> row, double[] levels) {
    if (calibration == null) {
      return fine().outcomes.quantiles(fineTotals(row), levels);
    }
    return calibration.quantiles(beside(distribution(coarse.totals(row)[0]), row.get(0)), levels);
  }

  private double[] fineTotals(List<Instance> row) {
    double[] totals = fine().totals(row)[0];
    return calibration == null ? beside(totals, row.get(0)) : totals;
  }

  /** The totals, and after them the variance of model/widening.py. */
  private double[] beside(double[] totals, Instance row) {
    double[] found = Arrays.copyOf(totals, totals.length + Math.min(widening.length, 1));
    for (Table table : widening) {
      found[totals.length] += Math.pow(table.read(row::value), 2);
    }
    return found;
  }

  private double[] distribution(double[] totals) {
    if (!header.classAttribute().isNominal()) {
      return new double[] {coarse.outcomes.point(totals, predictsMode)};
    }
    double[] probabilities = rule.apply(coarse.outcomes.probabilities(totals));
    double[] declared = new double[header.numClasses()];
    for (int k = 0; k < probabilities.length; k++) {
      declared[classes[k]] = probabilities[k];
    }
    return declared;
  }

  /** The rows are checked first, so whatever then goes wrong is the model's fault. */
  private double[][] scored(List<Instance> rows, Supplier<double[][]> answers) throws WekaException {
    for (Instance row : rows) {
      check(row);
    }
    try {
      double[][] result = answers.get();
      for (double[] answer : result) {
        for (double number : answer) {
          Part.require(!Double.isNaN(number), "it predicts no number");
        }
      }
      return result;
    } catch (RuntimeException failure) {
      throw damaged(failure);
    }
  }

  private void check(Instance row) throws WekaException {
    if (row.numAttributes() != header.numAttributes()) {
      throw new WekaException("The model has " + header.numAttributes() + " attributes, but these rows have "
          + row.numAttributes() + ".");
    }
    for (int k = 0; k < row.numValues(); k++) {
      if (Math.abs(row.valueSparse(k)) > LARGEST_VALUE && row.index(k) != header.classIndex()) {
        throw new WekaException(
            "attribute '" + header.attribute(row.index(k)).name() + "' holds an infinity or a value beyond 1e+150");
      }
    }
  }

  private Sum fine() {
    if (fine == null) {
      fine = new Sum(true);
    }
    return fine;
  }

  private static WekaException damaged(RuntimeException failure) {
    String cause = failure instanceof IllegalArgumentException ? failure.getMessage() : "its parts do not fit";
    return new WekaException("The model is damaged, or from a later release: " + cause + ".", failure);
  }

  /** The prior and the terms, on one set of outcomes. */
  private final class Sum {
    final Outcomes outcomes;
    final double[] base;
    private final Term[] terms;

    Sum(boolean isFine) {
      Part model = saved.part("model");
      int[] places = saved.indices("places", header.numAttributes());
      outcomes = Outcomes.of(model.part("prior"), isFine);
      base = outcomes.base();
      terms = model.parts("terms").stream().map(term -> Term.of(term, places, outcomes)).toArray(Term[]::new);
    }

    /** Term by term, so that only one term's tables need be in memory. */
    double[][] totals(List<Instance> rows) {
      double[][] totals = new double[rows.size()][];
      Arrays.setAll(totals, i -> base.clone());
      for (Term term : terms) {
        for (int i = 0; i < totals.length; i++) {
          term.addTo(totals[i], rows.get(i));
        }
      }
      return totals;
    }
  }
}
