package weka.classifiers.bayes;

import weka.classifiers.ConditionalDensityEstimator;
import weka.classifiers.IntervalEstimator;
import weka.core.Capabilities;
import weka.core.Capabilities.Capability;
import weka.core.Instance;
import weka.core.Randomizable;
import weka.core.TechnicalInformation;
import wekaplugin.Papers;
import wekaplugin.PythonClassifier;
import wekaplugin.Tables;

/** Many naive Bayes regressors, pooled into one: wekaplugin's PooledNBRegressor. */
public class PooledNBR extends PythonClassifier
    implements ConditionalDensityEstimator, IntervalEstimator, Randomizable {
  private static final long serialVersionUID = 1L;

  public PooledNBR() {
    super("PooledNBR");
  }

  public static void main(String[] options) {
    runClassifier(new PooledNBR(), options);
  }

  public String globalInfo() {
    return Papers.about(
        "Naive Bayes for a numeric class, trained for accuracy and pooled from many fits into one model, with "
            + "one term for each attribute. Its densities and intervals are calibrated on held-out training "
            + "rows. It has nothing to tune. It takes no instance weights.",
        getTechnicalInformation());
  }

  @Override
  public TechnicalInformation getTechnicalInformation() {
    return Papers.surrogates();
  }

  @Override
  public Capabilities getCapabilities() {
    return Tables.accepting(super.getCapabilities(), Capability.NUMERIC_CLASS, Capability.DATE_CLASS);
  }

  @Override
  public double logDensity(Instance row, double value) throws Exception {
    return model().logDensity(row, value);
  }

  /** One central interval. */
  @Override
  public double[][] predictIntervals(Instance row, double confidenceLevel) throws Exception {
    return new double[][] {model().interval(row, confidenceLevel)};
  }
}
