package weka.classifiers.bayes;

import weka.classifiers.ConditionalDensityEstimator;
import weka.classifiers.IntervalEstimator;
import weka.core.Capabilities;
import weka.core.Capabilities.Capability;
import weka.core.Instance;
import weka.core.Randomizable;
import weka.core.TechnicalInformation;
import weka.core.WeightedInstancesHandler;
import wekaplugin.Papers;
import wekaplugin.PythonClassifier;

/** A points model for a numeric class: wekaplugin's PooledNBRegressor. */
public class PooledNBR extends PythonClassifier
    implements ConditionalDensityEstimator, IntervalEstimator, Randomizable, WeightedInstancesHandler {
  private static final long serialVersionUID = 1L;

  public PooledNBR() {
    super("PooledNBR");
  }

  public static void main(String[] options) {
    runClassifier(new PooledNBR(), options);
  }

  public String globalInfo() {
    return Papers.about(
        "A model that is read like naive Bayes, but whose points are fitted together: each attribute, and a "
            + "few pairs, add points, and the total gives the prediction. Its densities and intervals are "
            + "calibrated on held-out training rows. It has nothing to tune.",
        getTechnicalInformation());
  }

  @Override
  public TechnicalInformation getTechnicalInformation() {
    return Papers.surrogates();
  }

  @Override
  public Capabilities getCapabilities() {
    return capabilities(Capability.NUMERIC_CLASS, Capability.DATE_CLASS);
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
