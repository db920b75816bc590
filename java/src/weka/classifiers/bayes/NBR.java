package weka.classifiers.bayes;

import weka.classifiers.ConditionalDensityEstimator;
import weka.classifiers.IntervalEstimator;
import weka.core.Capabilities;
import weka.core.Capabilities.Capability;
import weka.core.Instance;
import weka.core.TechnicalInformation;
import wekaplugin.Papers;
import wekaplugin.PythonClassifier;
import wekaplugin.Tables;

/** Naive Bayes for regression: wekaplugin's NBRegressor. */
public class NBR extends PythonClassifier implements ConditionalDensityEstimator, IntervalEstimator {
  private static final long serialVersionUID = 1L;

  public NBR() {
    super("NBR");
  }

  public static void main(String[] options) {
    runClassifier(new NBR(), options);
  }

  public String globalInfo() {
    return Papers.about(
        "Naive Bayes for a numeric class, with kernel density estimates. It takes no instance weights.",
        getTechnicalInformation());
  }

  @Override
  public TechnicalInformation getTechnicalInformation() {
    return Papers.regression();
  }

  @Override
  public Capabilities getCapabilities() {
    return Tables.accepting(super.getCapabilities(), Capability.NUMERIC_CLASS, Capability.DATE_CLASS);
  }

  @Override
  public double logDensity(Instance row, double value) throws Exception {
    return model().logDensity(row, value);
  }

  /** One central interval, calibrated unless -no-calibrate was given. */
  @Override
  public double[][] predictIntervals(Instance row, double confidenceLevel) throws Exception {
    return new double[][] {model().interval(row, confidenceLevel)};
  }
}
